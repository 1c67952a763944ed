"""A stretch of one branch, turn by turn, in figures alone."""

from collections import defaultdict
from dataclasses import astuple, dataclass

from chatapp.memory import stored
from chatapp.memory.models import Compaction, Manifest
from chatapp.transcript.branch import Branch
from chatapp.tuning.inspection import baseline
from chatapp.tuning.inspection.measures import turn
from compaction.request import Usage

#: A page costs the same in a chat of any length.
TURNS_A_PAGE = 150


@dataclass(frozen=True)
class Turn:
    manifest: Manifest
    #: Those that came after this reply and before the next.
    compactions: list[Compaction]

    @property
    def number(self) -> int:
        return turn(self.manifest.reply.depth)

    @property
    def sizes(self) -> tuple[int, ...]:
        return astuple(self.manifest.value.sizes)

    @property
    def full_size(self) -> int | None:
        """None until the turn has been reviewed."""
        return None if self.manifest.full_history is None else baseline.full_size(self.manifest)

    @property
    def cached(self) -> float | None:
        used = stored.load(Usage, self.manifest.usage)
        return used.cache_read / used.context if used.context else None

    @property
    def fired(self) -> list[str]:
        return [s["trigger"].replace("_", " ") for s in self.manifest.signals if s["fired"]]


def turns(branch: Branch, first: int, last: int) -> list[Turn]:
    """Those with these numbers that were sent to a model from here; an imported one was not."""
    top, bottom = 2 * first - 2, 2 * last - 1
    replies = {m.pk: m for m in branch.keep(branch.span(top, bottom).defer("content"))}
    manifests = Manifest.objects.filter(pk__in=replies).prefetch_related("prompt").order_by("pk")
    following = defaultdict(list)
    shown = branch.chat.compactions.filter(shown_after__range=(top, bottom)).defer("content")
    for compaction in branch.keep(shown.order_by("pk")):
        following[turn(compaction.shown_after)].append(compaction)
    found = []
    for manifest in manifests:
        manifest.reply = replies[manifest.pk]
        found.append(Turn(manifest, following[turn(manifest.reply.depth)]))
    return found


def reply_at(branch: Branch, number: int) -> Manifest | None:
    found = turns(branch, number, number)
    return found[-1].manifest if found else None

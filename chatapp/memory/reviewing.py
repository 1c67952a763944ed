"""The job that follows each turn: measure its signals, and queue what they call for."""

from contextlib import suppress
from dataclasses import replace

from django.utils import timezone

from chatapp.jobs import queue
from chatapp.memory import compactions, indexing, signals, stored, tidying
from chatapp.memory.changing import changing
from chatapp.memory.models import Manifest, Memory
from chatapp.memory.standpoint import Standpoint
from chatapp.transcript.models import Chat
from chatapp.transcript.search import index as search_index
from compaction import health
from compaction.outcomes import Review


def review_later(manifest: Manifest) -> None:
    queue.enqueue(review, lane=f"review:{manifest.chat_id}", reply_id=manifest.pk)


def review(reply_id: int) -> None:
    manifests = Manifest.objects.select_related("chat", "reply")
    if not (manifest := manifests.filter(pk=reply_id).first()):
        return
    at = Standpoint(manifest.chat, manifest.reply)
    setup, later = tidying.setup_for(at, manual=False), at.chat.manifests.filter(pk__gt=reply_id)
    if later.exists():
        # A worker that has fallen behind measures by words alone, which lets it catch up.
        setup = replace(setup, embedder=None)
    found = health.review(at.snapshot, setup, tidying.progress(at), timezone.now())
    if first_time := manifest.full_history is None:
        manifest.signals = [stored.dump(signal) for signal in found.signals]
        manifest.full_history = _full_history(at)
    with suppress(Chat.DoesNotExist), changing(at.chat.pk) as memory:
        unreviewed = Manifest.objects.filter(pk=reply_id, full_history=None)
        if first_time and unreviewed.update(
            signals=manifest.signals, full_history=manifest.full_history
        ):
            signals.reviewed.send(Manifest, manifest=manifest)
            indexing.request(at.chat)
            search_index.keep_up(at.chat)
        # After a tidy or a later turn, these findings are out of date; a later review will act.
        current = memory.revision == at.memory.revision and not later.exists()
        if current and not tidying.in_progress(at.chat):
            _act_on(found, manifest, at, memory)


def _act_on(found: Review, manifest: Manifest, at: Standpoint, memory: Memory) -> None:
    memory.reminders = list(found.reminders)
    memory.suggest_restart, memory.crowded = found.suggest_restart, found.crowded
    if found.masking:
        branch = at.branch.within(memory.chat)
        compactions.store(
            found.masking,
            branch,
            depth=tidying.last_asked(at),
            parent=at.compaction,
            policy=at.policy,
        )
    if found.again_at:
        queue.schedule(review, lane=f"pause:{at.chat.pk}", at=found.again_at, reply_id=manifest.pk)
    if found.trigger:
        tidying.tidy_later(at.chat, found.trigger, measured=manifest.signals)
    elif found.read_facts:
        tidying.read_facts_later(at.chat)


def _full_history(at: Standpoint) -> int:
    """Counted on from the turn before, so that it costs the same at any length."""
    above = at.branch.between(at.branch.depth - 2, at.branch.depth - 1)
    earlier = Manifest.objects.filter(pk__in=[message.pk for message in above]).first()
    if earlier and earlier.full_history is not None:
        return earlier.full_history + sum(message.tokens for message in above)
    places = at.branch.span(0, at.branch.depth - 1).values_list("segment", "depth", "tokens")
    return sum(tokens for segment, depth, tokens in places if at.branch.holds(segment, depth))

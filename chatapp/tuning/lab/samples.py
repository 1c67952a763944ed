"""The chats of a replay. A stored one is read from the transcript each time it is needed."""

from collections.abc import Iterable, Iterator
from itertools import islice

from django.core.files.uploadedfile import UploadedFile
from django.utils.functional import cached_property

from chatapp.accounts.refusal import Refused
from chatapp.memory.standpoint import Standpoint
from chatapp.transcript.models import Chat, Message, Place
from chatapp.tuning.lab.blanks import Blank
from chatapp.tuning.models.replays import Sample
from compaction import chatfile
from compaction.chatfile import Probe, Said
from compaction.messages import File, Text
from compaction.redaction import redact
from compaction.tokens import count

MOST_CHATS = 200
MOST_MEGABYTES = 25
_PAGE = 500


def of_stored(chat: Chat) -> Sample:
    """The branch on show, as far as it is finished."""
    branch = Standpoint.settled(chat).branch
    segments = branch.span(0, branch.depth).values_list("segment", "depth", "role", "tokens")
    held = [(role, tokens) for *place, role, tokens in segments if branch.holds(*place)]
    return Sample(
        chat=chat,
        segment=branch.segment,
        depth=branch.depth,
        turns=sum(role == Message.Role.USER for role, _ in held),
        tokens=sum(tokens for _, tokens in held),
    )


def of_file(file: UploadedFile[bytes]) -> list[Sample]:
    if (file.size or 0) > MOST_MEGABYTES * 1024 * 1024:
        raise Refused(f"A file is at most {MOST_MEGABYTES} MB. Use the replay command for more.")
    try:
        chats = list(islice(chatfile.read(file.file or ()), MOST_CHATS + 1))
    except chatfile.BadChatFile as error:
        raise Refused(str(error)) from None
    if not any(chat.messages for chat in chats):
        raise Refused("This file has no chats.")
    if len(chats) > MOST_CHATS:
        raise Refused(f"A replay takes at most {MOST_CHATS} chats.")
    return [
        Sample(
            upload=chat.model_dump_json(),
            turns=sum(said.role == "user" for said in chat.messages),
            tokens=sum(count(said.content) for said in chat.messages),
            blanks=[] if chat.probes else None,
        )
        for chat in chats
    ]


class Words:
    """What a sample says. Show it only to those who may read chats."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample

    @cached_property
    def messages(self) -> dict[int, Said]:
        """By depth."""
        if self._upload:
            return dict(enumerate(self._upload.messages))
        branch = self._standpoint.branch
        pages = (branch.between(at, at + _PAGE - 1) for at in range(0, branch.depth + 1, _PAGE))
        return dict(self._said(message for page in pages for message in page))

    @cached_property
    def probes(self) -> tuple[Probe, ...]:
        blanks = [Blank(*stored) for stored in self.sample.blanks or ()]
        if self._upload:
            return self._upload.probes or tuple(blank.probe(self.messages) for blank in blanks)
        branch = self._standpoint.branch
        asked = branch.span(0, branch.depth).filter(depth__in=[blank.depth for blank in blanks])
        messages = dict(self._said(branch.keep(asked)))
        return tuple(blank.probe(messages) for blank in blanks)

    @property
    def chat(self) -> chatfile.Chat:
        return chatfile.Chat(messages=tuple(self.messages.values()), probes=self.probes)

    @cached_property
    def _upload(self) -> chatfile.Chat | None:
        return (
            None if self.sample.chat_id else chatfile.Chat.model_validate_json(self.sample.upload)
        )

    @cached_property
    def _standpoint(self) -> Standpoint:
        assert self.sample.chat
        return Standpoint(self.sample.chat, Place(self.sample.segment, self.sample.depth))

    def _said(self, messages: Iterable[Message]) -> Iterator[tuple[int, Said]]:
        """What the person asked to forget goes to no model, in a replay as in the chat.

        Tool results are left out: they came of the policy that the chat ran under.
        """
        forgotten = [fact.version for fact in self._standpoint.forgotten]
        for message in (stored.value for stored in messages):
            texts = [part.text for part in message.parts if isinstance(part, Text | File)]
            if text := redact("\n\n".join(filter(None, texts)), forgotten):
                said = Said(role=message.role, content=text, created_at=message.created_at)
                yield message.depth, said

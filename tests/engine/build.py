"""Builders for the engine's values."""

import random
from datetime import UTC, datetime, timedelta
from itertools import count

from compaction.inputs import Model, Setup, Snapshot
from compaction.memory import Compaction, Fact
from compaction.messages import Message, Text, ToolResult
from compaction.policy import Policy
from compaction.replay.transcript import Transcript

START = datetime(2026, 1, 5, 9, tzinfo=UTC)
WORDS = """river window garden market letter engine yellow winter travel doctor simple corner bridge
paper music coffee forest ticket island mirror candle silver kitchen pocket summer castle""".split()  # noqa: SIM905
_ids = count(1)


def prose(tokens, seed=0):
    """Varied text of about this many tokens."""
    return " ".join(random.Random(seed).choices(WORDS, k=max(1, tokens - 1))) + "."


def chat(*contents):
    """A transcript whose roles alternate, from the user's.

    Each content is a string or a list of parts, or `(role, content)` to name the role.
    """
    transcript, role = Transcript(), "user"
    for depth, content in enumerate(contents):
        if isinstance(content, tuple):
            role, content = content
        transcript.add(role, content, START + timedelta(minutes=depth))
        role = "assistant" if role == "user" else "user"
    return transcript


def turns(number, tokens=50):
    """Contents for `chat`: this many questions and answers, each of about `tokens`."""
    return [
        f"{label} {turn}: {prose(tokens - 4, f'{label}{turn}')}"
        for turn in range(number)
        for label in ("Question", "Answer")
    ]


def snapshot(transcript, compaction=None, **fields):
    compaction = compaction or Compaction()
    messages: list[Message] = transcript.messages
    fields.setdefault("opening", next((m for m in messages if m.role == "user"), None))
    fields.setdefault("tail", tuple(messages[compaction.verbatim_from :]))
    return Snapshot(history=transcript, compaction=compaction, **fields)


def setup(model=None, *, token_ratio=1.0, embedder=None, summariser=None, **policy):
    return Setup(Policy(**policy), model or Model(), token_ratio, embedder, summariser)


def fact(subject, value, kind="preference", **fields):
    fields = {"key": subject, "id": next(_ids), **fields}
    return Fact(kind=kind, subject=subject, value=value, **fields)


def texts(request):
    """The text of each block of a request, the system prompt first."""
    parts = (block.part for turn in request.turns for block in turn.blocks)
    return [request.system, *(part.text for part in parts if isinstance(part, Text | ToolResult))]


def text_of(request):
    return "\n".join(texts(request))

"""What a reply would have been sent, and cost, with no tidying. Doubts go against tidying."""

from collections.abc import Sequence
from datetime import timedelta

from chatapp.memory import stored
from chatapp.memory.models import Manifest
from chatapp.transcript.branch import Branch
from chatapp.transcript.models import Message
from compaction.context import prompt
from compaction.request import Usage
from compaction.tokens import count


def full_size(manifest: Manifest) -> int:
    """The system prompt and every message above the reply, in the model's tokens."""
    system = prompt.system(manifest.prompt.text if manifest.prompt else "")
    return round(((manifest.full_history or 0) + count(system)) * _ratio(manifest))


def full_usage(manifest: Manifest, nearby: Sequence[Message]) -> Usage:
    """The same reply on the full history, as far as the window takes it, with an ideal cache.

    That cache is free to write, and holds all of the previous request until it expires.
    `nearby` is every earlier message, on any branch, at most two places above the reply.
    """
    reply, used = manifest.reply, stored.load(Usage, manifest.usage)
    size = min(full_size(manifest), manifest.model["window"])
    expired = reply.created_at - timedelta(minutes=manifest.policy.value.cache_minutes)
    warm = {m.depth for m in nearby if m.role == reply.role and m.created_at > expired}
    if reply.depth in warm:
        cached = size
    elif warm:
        new = Branch(manifest.chat, manifest.chat.place_above(reply)).keep(nearby)
        cached = size - round(sum(m.tokens for m in new) * _ratio(manifest))
    else:
        cached = 0
    cached = min(size, max(cached, used.cache_read))
    return Usage(input=size - cached, cache_read=cached, output=used.output)


def _ratio(manifest: Manifest) -> float:
    """The estimate that the request was built on, unless the model reported fewer tokens."""
    reported, estimate = stored.load(Usage, manifest.usage).context, manifest.value
    return estimate.token_ratio * (min(1, reported / estimate.sizes.total) if reported else 1)

"""Keeping the dashboard's totals, in the transaction of the thing that is counted."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC
from decimal import Decimal

from django.db import connection

from chatapp.llm import ledger
from chatapp.memory import stored
from chatapp.memory.models import Attempt, Compaction, Manifest
from chatapp.transcript.models import Chat, Message
from chatapp.tuning.inspection import baseline
from chatapp.tuning.inspection.measures import PER_DOLLAR, Measure, turn_band, wait_band
from chatapp.tuning.models.figures import Total
from compaction.corrections import is_correction
from compaction.memory import Tier
from compaction.request import Usage

#: The external ids of the chats of example traffic start with this.
EXAMPLE = "example-traffic:"

_THUMBS = {1: Measure.THUMBS_UP, -1: Measure.THUMBS_DOWN}

Count = tuple[Measure, str, int]


def is_example_traffic(chat: Chat) -> bool:
    return chat.is_example and chat.external_id.startswith(EXAMPLE)


def on_reviewed(*, manifest: Manifest, **_: object) -> None:
    reply = manifest.reply
    span = manifest.chat.messages.filter(depth__range=(reply.depth - 2, reply.depth))
    nearby = [message for message in span if message.pk < reply.pk]
    _add(manifest, [*_quality(manifest, nearby), *_request(manifest), *_bill(manifest, nearby)])


def on_rated(*, message: Message, previous: int, **_: object) -> None:
    """Thumbs count on the day and under the policy of the reply, whenever they are given."""
    manifest = Manifest.objects.select_related("chat").filter(pk=message.pk).first()
    if manifest and message.rating != previous:
        steps: Mapping[int, int] = {previous: -1, message.rating: 1}
        band = turn_band(message.depth)
        _add(manifest, [(_THUMBS[thumb], band, step) for thumb, step in steps.items() if thumb])


def on_compaction_saved(*, instance: Compaction, created: bool, raw: bool, **_: object) -> None:
    # Example traffic is dated after it is stored, and counted then.
    if created and not raw and not is_example_traffic(instance.chat):
        count_compaction(instance)


def on_attempt_saved(*, instance: Attempt, created: bool, raw: bool, **_: object) -> None:
    if created and not raw and not is_example_traffic(instance.chat):
        count_attempt(instance)


def count_compaction(compaction: Compaction) -> None:
    if not compaction.edited and compaction.tier != Tier.INHERITED:
        _add(compaction, [(Measure.TIDIES, f"{compaction.trigger} {compaction.tier}", 1)])


def count_attempt(attempt: Attempt) -> None:
    _add(
        attempt,
        [
            (Measure.ATTEMPTS, attempt.result, 1),
            (Measure.SUMMARISER_TOKENS, "", attempt.input_tokens + attempt.output_tokens),
            (Measure.SUMMARISER_COST, "", _money(attempt.cost)),
        ],
    )


def _quality(manifest: Manifest, nearby: Sequence[Message]) -> Iterator[Count]:
    chat, reply = manifest.chat, manifest.reply
    band, asked_at = turn_band(reply.depth), chat.place_above(reply)
    yield Measure.REPLIES, band, 1
    versions = [m for m in nearby if m.depth == reply.depth and chat.place_above(m) == asked_at]
    if versions:
        # Trying again after a failure says nothing of the answer.
        latest = max(versions, key=lambda version: version.pk)
        yield Measure.REGENERATIONS, band, latest.status != Message.Status.FAILED
    elif asked_at.depth > 0:
        asked = (m.value.text for m in nearby if (m.segment, m.depth) == asked_at)
        yield Measure.CORRECTIONS, band, is_correction(next(asked, ""))


def _request(manifest: Manifest) -> Iterator[Count]:
    yield Measure.PROMPT, "", manifest.value.sizes.total
    yield Measure.STALE_BULK, "", manifest.value.stale_bulk
    if manifest.first_token_ms is not None:
        yield Measure.WAITS, wait_band(manifest.first_token_ms), 1
        yield Measure.WAITED_MS, "", manifest.first_token_ms


def _bill(manifest: Manifest, nearby: Sequence[Message]) -> Iterator[Count]:
    """A request that the model never took cost nothing, and saved nothing."""
    used = stored.load(Usage, manifest.usage)
    if used.context:
        full = baseline.full_usage(manifest, nearby)
        yield Measure.SENT, "", used.context
        yield Measure.CACHED, "", used.cache_read
        yield Measure.COST, "", _money(manifest.cost)
        yield Measure.FULL_SENT, "", full.context
        yield Measure.FULL_COST, "", _money(ledger.cost(manifest.model["name"], full))


def _money(dollars: Decimal) -> int:
    return round(dollars * PER_DOLLAR)


def _add(source: Manifest | Compaction | Attempt, counts: Sequence[Count]) -> None:
    """One statement, since the ORM's upsert can replace a value and cannot add to it.

    Rows go in a fixed order, so that two transactions cannot each hold one that the other needs.
    """
    day = source.created_at.astimezone(UTC).date().isoformat()
    key = (is_example_traffic(source.chat), day, source.policy_id)
    rows = [(*key, str(measure), str(detail), int(n)) for measure, detail, n in sorted(counts) if n]
    table, columns = Total._meta.db_table, "example, day, policy_id, measure, detail"
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} ({columns}, amount)"
            f" VALUES {', '.join(['(%s, %s, %s, %s, %s, %s)'] * len(rows))}"
            f" ON CONFLICT ({columns}) DO UPDATE SET amount = {table}.amount + excluded.amount",
            [value for row in rows for value in row],
        )

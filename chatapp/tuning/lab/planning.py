"""Setting up a replay, and promoting what it found."""

from collections.abc import Sequence
from decimal import ROUND_UP, Decimal
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from chatapp.accounts.refusal import Refused
from chatapp.llm import catalog
from chatapp.llm.models import Price
from chatapp.memory.models import Policy
from chatapp.tuning.lab import contenders, spending, thresholds, versions
from chatapp.tuning.models.replays import Contender, Replay, Sample
from compaction import policy

MOST_POLICIES = 9
_CAP_MARGIN = Decimal("1.5")
_LEAST_CAP = Decimal("0.25")
_SUMMARISER_ORDERS = ("summary_prompt", "facts_prompt", "extra_fact_kinds")


def field_of(chosen: Sequence[Policy], swept: str, values: Sequence[Any]) -> list[Contender]:
    """The contenders: each policy or each value, then the baselines on the first one's budget."""
    if swept and len(chosen) > 1:
        raise Refused("A sweep varies one policy. Tick only that one.")
    changes = [{swept: value} for value in values] if swept else [{}]
    field = [Contender(policy=stored, changes=change) for stored in chosen for change in changes]
    if len(field) > MOST_POLICIES:
        raise Refused(f"A replay compares at most {MOST_POLICIES} policies or values.")
    for contender in field:
        try:
            thresholds.workable(contender.policy.settings | contender.changes)
        except Refused as refusal:
            raise Refused(f"{contender} cannot work. {refusal}") from None
    return field + [Contender(policy=chosen[0], baseline=kind) for kind in Contender.Baseline]


def create(replay: Replay, field: list[Contender], samples: list[Sample], by: User) -> Replay:
    """It does not start until it is told to."""
    replay.created_by, replay.chats = by, len(samples)
    replay.uploaded = samples[0].chat_id is None
    if replay.use_model:
        _check_models(field)
        if not (replay.uploaded or by.has_perm("transcript.read_chat")):
            _check_prompts(field)
        replay.estimate = spending.estimate(replay, field, samples)
        cap = max(_LEAST_CAP, replay.estimate * _CAP_MARGIN)
        replay.cap = cap.quantize(Decimal("0.01"), ROUND_UP)
    with transaction.atomic():
        replay.save()
        rows: list[Contender | Sample] = [*field, *samples]
        for row in rows:
            row.replay = replay
        Contender.objects.bulk_create(field)
        Sample.objects.bulk_create(samples)
    return replay


@transaction.atomic
def promote(contender: Contender, by: User) -> Policy:
    """Make the very settings that were replayed the default."""
    name, value = contender.policy.name, contenders.policy_of(contender)
    note = f"Promoted from replay {contender.replay_id}."
    versions.make_default(name)
    return versions.put_in_force(name, value, by=by, note=note)


def is_in_force(contender: Contender, default: Policy) -> bool:
    return (
        contender.policy.name == default.name and contenders.policy_of(contender) == default.value
    )


def _check_models(field: Sequence[Contender]) -> None:
    if catalog.is_trial():
        raise Refused("The trial model cannot summarise. Connect Claude, or replay for free.")
    priced = set(Price.objects.values_list("model", flat=True))
    for value in map(contenders.policy_of, field):
        used = {catalog.chat_name(value), catalog.tidy_name(value)}
        if settings.CHAT_MODEL in priced and (unpriced := used - priced):
            raise Refused(f"{min(unpriced)} has no price, so no cap could hold. Add its price.")


def _check_prompts(field: Sequence[Contender]) -> None:
    """A prompt could have the summariser spell out what a chat says, in the figures."""
    for contender in field:
        changed = versions.differences(policy.Policy(), contender.policy.value)
        if any(found.field in _SUMMARISER_ORDERS for found in changed):
            raise Refused(
                f"{contender.policy} gives the summariser prompts of its own. Running those on"
                " people's chats needs the permission to read them. Upload a file instead."
            )

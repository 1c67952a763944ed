"""What each contender of a replay is run with."""

from chatapp.llm import catalog
from chatapp.memory.presets import SUMMARY_ALONE
from chatapp.tuning.models.replays import Contender
from compaction.inputs import Model, Setup
from compaction.policy import Policy


def policy_of(contender: Contender) -> Policy:
    plain = contender.baseline == Contender.Baseline.SUMMARY
    changes = SUMMARY_ALONE if plain else contender.changes
    return Policy.model_validate(contender.policy.settings | changes)


def setup_for(policy: Policy, *, use_model: bool) -> Setup:
    """Without a model, tokens are plain counts, so the figures are the same on any instance."""
    if not use_model:
        return Setup(policy, Model(name=catalog.chat_name(policy)))
    model = catalog.model(policy.chat_model)
    return Setup(policy, model, catalog.first_token_ratio(model))

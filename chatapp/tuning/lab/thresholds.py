"""What a policy's shares come to in tokens, and whether they can work."""

from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from chatapp.accounts.refusal import Refused
from chatapp.llm import catalog
from chatapp.tuning.lab.policy_file import explain
from compaction.budget import Limits, limits, output_reserve
from compaction.context.prompt import system
from compaction.inputs import Model, Setup
from compaction.policy import Policy
from compaction.tokens import count


@dataclass(frozen=True)
class Thresholds:
    setup: Setup
    limits: Limits

    @classmethod
    def of(cls, policy: Policy) -> Thresholds:
        """The trial model has a budget of its own, so these are for the one that will follow it."""
        if catalog.is_trial():
            model = Model(name=catalog.chat_name(policy), thinks=True)
        else:
            model = catalog.model(policy.chat_model)
        setup = Setup(policy, model, catalog.first_token_ratio(model))
        return cls(setup, limits(setup))

    @property
    def prompt(self) -> int:
        return round(count(system(self.setup.policy.pinned_prompt)) * self.setup.token_ratio)

    @property
    def moments(self) -> list[tuple[str, int]]:
        """What happens as a chat grows, and at what size."""
        policy, budget, soft = self.setup.policy, self.limits.budget, self.limits.soft
        automatic = [
            ("Tidy in a pause", round(soft * policy.pause_threshold)),
            ("Tidy a chat of code and logs", round(soft * (1 - policy.dense_discount))),
            ("Mask search results", round(budget * policy.mask_searches_at)),
            ("Soft threshold", soft),
            ("Mask code", round(budget * policy.mask_code_at)),
        ]
        moments = [*(automatic if policy.auto_tidy else ()), ("Hard limit", budget)]
        return sorted(moments, key=lambda moment: moment[1])

    @property
    def parts(self) -> list[tuple[str, int]]:
        return [
            ("Opening request", self.limits.opening),
            ("Facts", self.limits.facts),
            ("Summary", self.limits.summary),
            ("Recall", self.limits.recall),
            ("Restored files", self.limits.restored),
            ("Recent turns, after a tidy", self.limits.recent),
            ("Reply", output_reserve(self.setup, long=False)),
        ]

    @property
    def cautions(self) -> list[str]:
        """What is allowed, but probably not meant."""
        policy, at = self.setup.policy, self.limits
        found = []
        if at.budget < policy.budget:
            found.append(f"The model's window holds the budget to {at.budget:,} tokens.")
        if policy.auto_tidy and self.prompt + at.facts + at.summary + at.recent > at.soft:
            found.append(
                "Facts, summary and recent turns can pass the soft threshold by themselves,"
                " so tidies may follow one another."
            )
        if policy.auto_tidy and policy.least_gain >= policy.soft_threshold:
            found.append("A tidy will come after the soft threshold: it waits for its least gain.")
        return found


def workable(fields: dict[str, Any]) -> Policy:
    """The policy with these fields. Raises `Refused` if no chat could run under it."""
    try:
        policy = Policy.model_validate(fields)
    except ValidationError as error:
        raise Refused(explain(error)) from None
    sizes = Thresholds.of(policy)
    if sizes.prompt >= sizes.limits.budget:
        raise Refused(
            f"The pinned prompt takes {sizes.prompt:,} tokens,"
            f" which leaves nothing of a budget of {sizes.limits.budget:,}."
        )
    return policy

from pydantic import Field

from compaction.policy.group import Group


class Budget(Group):
    """Budget"""

    budget: int = Field(24_000, ge=256)
    """The most input tokens that a request may carry."""

    soft_threshold: float = Field(0.7, gt=0, le=1)
    """The share of the budget at which a tidy is queued."""

    chat_model: str = ""
    """The model that answers, unless the person picks another. Empty means the server's default."""

    pinned_prompt: str = ""
    """The operator's instructions, sent first in every request."""


class ContextSettings(Budget):
    """What one request is made of."""

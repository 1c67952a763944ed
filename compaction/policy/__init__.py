"""Every number that the engine uses, in groups that the admin's form follows."""

from compaction.policy.context import Budget, Documents, Masking, Replies, Shares, Tools
from compaction.policy.recall import RecallSettings
from compaction.policy.tidying import TidySettings


class Policy(TidySettings, RecallSettings, Tools, Documents, Masking, Shares, Replies, Budget):
    """An immutable set of budgets, thresholds, models and prompts."""

from compaction.policy.group import Group


class Tidying(Group):
    """Tidying"""

    auto_tidy: bool = True
    """Tidy without being asked. The hard limit holds either way."""

    tidy_model: str = ""
    """The model that writes summaries. Empty means the server's default."""


class TidySettings(Tidying):
    """When a chat is tidied, and what is kept of it."""

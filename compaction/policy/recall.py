from compaction.policy.group import Group


class RecallSettings(Group):
    """Recall"""

    recall: bool = True
    """Bring back passages from tidied turns when a message needs them."""

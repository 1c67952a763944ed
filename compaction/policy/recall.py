from pydantic import Field

from compaction.policy.group import Group


class Recall(Group):
    """Recall"""

    recall: bool = True
    """Bring back passages from tidied turns when a message needs them."""

    recall_light_share: float = Field(default=0.25, ge=0, le=1)
    """The share of recall's room that a message gets when it does not ask about the past."""

    recall_question_terms: int = Field(default=24, ge=1, le=200)
    """A message with more search terms than this is a task, not a question about the past."""

    recall_close_similarity: float = Field(default=0.55, ge=0, le=1)
    """The similarity from which a passage is recalled unasked, or taken to correct another."""

    recall_close_coverage: float = Field(default=0.5, ge=0, le=1)
    """The same for the share of the message's words, weighted by rarity, that a passage has."""

    standing_similarity: float = Field(default=0.1, ge=0, le=1)
    """The similarity from which a fact, or a taste or rule once stated, bears on a message."""

    correction_reach: int = Field(default=8, ge=0, le=100)
    """A change of mind this many messages after a recalled passage is recalled with it."""


class Ranking(Group):
    """Ranking of passages"""

    meaning_weight: float = Field(default=1.4, ge=0, le=10)
    """How much the embedding counts, where matching words count 1."""

    feedback_weight: float = Field(default=0.6, ge=0, le=5)
    """How much likeness to the best matches counts, where likeness to the message counts 1."""

    nearby_words: float = Field(default=0.6, ge=0, le=1)
    """How much a word counts for a passage when only a neighbour has it."""

    nearby_reach: int = Field(default=12, ge=0, le=50)
    """How many passages away such a neighbour may be."""

    spread_forward: float = Field(default=0.6, ge=0, le=1)
    """The share of its score that a passage gives to the next, which may be its answer."""

    spread_back: float = Field(default=0.4, ge=0, le=1)
    """The share that it gives to the one before."""

    standing_bonus: float = Field(default=2.5, ge=0, le=20)
    """Added, in standard deviations, when the person states a taste, rule or circumstance."""

    event_bonus: float = Field(default=1.5, ge=0, le=20)
    """Added when a passage says when something happened or will."""

    subject_bonus: float = Field(default=1.5, ge=0, le=20)
    """Added when a passage begins with one of the message's words."""

    opening_bonus: float = Field(default=1.0, ge=0, le=20)
    """Added to the first passage of a day, which tends to bring the news."""

    detail_bonus: float = Field(default=0.5, ge=0, le=20)
    """Added for each of: a name or number, the first person, a statement, a change of mind."""

    long_reply_penalty: float = Field(default=1.0, ge=0, le=20)
    """Taken off a reply's passages, times the logarithm of how many it has."""


class RecallSettings(Ranking, Recall):
    """What is brought back from tidied turns."""

from typing import Annotated

from pydantic import Field, StringConstraints

from compaction.policy.group import Group
from compaction.policy.prompts import Prompts


class Tidying(Group):
    """Tidying"""

    auto_tidy: bool = True
    """Tidy without being asked. The hard limit holds either way."""

    least_gain: float = Field(0.1, ge=0, lt=1)
    """An automatic tidy waits until it can free this share of the budget."""

    tidy_cooldown_turns: int = Field(2, ge=1)
    """The fewest turns from one automatic tidy to the next."""

    crowded_cooldown_turns: int = Field(5, ge=1)
    """The same, when what cannot be tidied away passes the soft threshold by itself."""

    undo_pause_turns: int = Field(10, ge=0)
    """After a tidy is undone, only the hard limit starts another for this many turns."""

    cache_minutes: float = Field(5, gt=0)
    """How long the provider keeps a prompt cached. After such a pause a tidy wastes no cache."""

    pause_threshold: float = Field(0.6, gt=0, le=1)
    """In a pause, tidy from this share of the soft threshold."""


class Summarising(Group):
    """Summarising"""

    tidy_model: str = ""
    """The model that writes summaries. Empty means the server's default."""

    piece_tokens: int = Field(40_000, ge=500)
    """The most transcript in one request to the summariser. Its window may allow less."""

    summariser_output_tokens: int = Field(8_000, ge=256)
    """The most that the summariser may write in one answer, thinking included."""

    catch_up_tokens: int = Field(400_000, ge=0)
    """The most transcript that one tidy pays for. The model-free compactor reads what is older."""

    excerpt_characters: int = Field(1_200, ge=100)
    """How much the summariser sees of a tool result, or of a reply that is only context."""

    rework_turns: int = Field(6, ge=1)
    """How many summarised turns are read again when the summary has to be reworked."""

    breaker_failures: int = Field(3, ge=1)
    """After this many failures in a row, automatic work stops calling the summariser."""

    breaker_minutes: float = Field(15, ge=0)
    """How long until it is tried again. A manual tidy always tries it."""

    quoted_lines: int = Field(16, ge=2)
    """The most lines in a summary by the model-free compactor."""


class Facts(Group):
    """Facts"""

    facts_every_turns: int = Field(3, ge=1)
    """How often the summariser reads for facts. The model-free compactor reads every turn."""

    extra_fact_kinds: dict[Annotated[str, StringConstraints(pattern=r"^[a-z_]{1,30}$")], str] = {}
    """Further kinds for the summariser to look for: each name, with what it means."""

    quote_characters: int = Field(600, ge=40)
    """The longest quote that a fact may carry."""

    facts_per_reading: int = Field(300, ge=1)
    """The most facts that the model-free compactor takes at once. Instructions go first."""

    embedded_sentences: int = Field(200, ge=0)
    """The most sentences that it embeds at once, newest first, where its rules are unsure."""

    lasting_margin: float = Field(0.2, ge=-1, le=1)
    """How lasting a sentence with no telling phrase must sound: -1 is a passing remark."""

    cued_margin: float = Field(-0.2, ge=-1, le=1)
    """The same, for one with a phrase such as "I like", which people also use in passing."""

    same_fact_similarity: float = Field(0.88, gt=0, le=1)
    """Two preferences whose embeddings are this alike are one, and the later wording stands."""


class Health(Group):
    """Health signals"""

    health_triggers: bool = True
    """Let signals start a tidy. They are measured either way."""

    health_cooldown_turns: int = Field(6, ge=1)
    """The fewest turns from a tidy to one that a signal starts."""

    effective_window: int = Field(100_000, ge=256)
    """The tokens that a model uses well, or half its window where that is less."""

    effective_window_threshold: float = Field(0.8, gt=0)
    """The share of the effective window that starts a tidy."""

    signal_turns: int = Field(3, ge=2)
    """How many of the latest turns the signals look at."""

    repetition_threshold: float = Field(0.6, gt=0, le=1)
    """The share of word pairs that the latest replies have in common."""

    corrections_threshold: int = Field(2, ge=1)
    """How many of the person's latest messages correct the assistant."""

    tool_loop_threshold: int = Field(3, ge=2)
    """How often the latest replies make the very same tool call."""

    drift_threshold: float = Field(0.9, gt=0, le=1)
    """How far the talk has moved since the last tidy: 0 is the same topic, 1 an unrelated one."""

    drift_floor: float = Field(0.6, ge=0)
    """Drift counts only once the context has reached this share of the soft threshold."""

    reminder_facts: int = Field(3, ge=0)
    """The most facts that are restated beside the next message after a signal."""

    restart_after_tidies: int = Field(12, ge=1)
    """Suggest "Restart keeping facts" after this many tidies."""


class TidySettings(Prompts, Health, Facts, Summarising, Tidying):
    """When a chat is tidied, and what is kept of it."""

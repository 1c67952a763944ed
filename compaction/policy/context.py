from typing import Self

from pydantic import Field, model_validator

from compaction.policy.group import Group


class Budget(Group):
    """Budget"""

    budget: int = Field(default=24_000, ge=256)
    """The most input tokens that a request may carry."""

    window_share: float = Field(default=0.3, ge=0.01, le=1)
    """The budget is never more than this share of the model's window."""

    soft_threshold: float = Field(default=0.7, gt=0, le=1)
    """The share of the budget at which a tidy is queued."""

    dense_discount: float = Field(default=0.2, ge=0, le=0.9)
    """How much lower the soft threshold is in a chat that is all code, logs and files."""

    least_step: int = Field(default=600, ge=0)
    """Tokens by which a chat may always grow after a tidy, even when recall could use the room."""

    summary_reserve: int = Field(default=20_000, ge=0, le=80_000)
    """Tokens of the window kept free for a summary. Less in a window under 200,000."""

    window_buffer: int = Field(default=13_000, ge=0, le=80_000)
    """Tokens of the window kept free for errors in counting. Less in a window under 200,000."""

    chat_model: str = ""
    """The model that answers, unless the person picks another. Empty means the server's default."""

    pinned_prompt: str = ""
    """The operator's instructions, sent first in every request."""


class Replies(Group):
    """Room for the reply"""

    output_tokens: int = Field(default=4_000, ge=16)
    """The longest ordinary reply."""

    long_output_tokens: int = Field(default=8_000, ge=16)
    """The longest reply when the message asks for code or long writing."""

    thinking_tokens: int = Field(default=8_000, ge=0)
    """Added to either for a model that thinks before it answers."""

    @model_validator(mode="after")
    def _long_is_longer(self) -> Self:
        if self.long_output_tokens < self.output_tokens:
            raise ValueError("A long reply needs at least the room of an ordinary one.")
        return self


class Shares(Group):
    """Parts of a request"""

    keep_recent_turns: int = Field(default=4, ge=1)
    """Turns that a tidy leaves word for word, as far as their share allows."""

    least_recent_turns: int = Field(default=2, ge=1)
    """Turns that are left when a tidy is asked for and the chat has little more than the above."""

    recent_share: float = Field(default=0.35, gt=0, le=0.9)
    """The share of the budget that those turns may take. The last turn is always left."""

    facts_share: float = Field(default=0.1, ge=0, le=0.5)
    """The share for the facts that go in every request."""

    further_facts_share: float = Field(default=0.05, ge=0, le=0.5)
    """The share for other facts, which go when they bear on the message."""

    summary_share: float = Field(default=0.1, gt=0, le=0.5)
    """The share for the summary."""

    pins_share: float = Field(default=0.2, ge=0, le=0.5)
    """The share for pinned messages. A pin that would pass it is refused."""

    opening_tokens: int = Field(default=500, ge=0)
    """The most that is kept of the chat's first message."""

    opening_share: float = Field(default=0.05, ge=0, le=0.5)
    """The first message's share of the budget, where that is less."""

    recall_tokens: int = Field(default=2_600, ge=0)
    """The most that is recalled for one message. Recall only uses room that is free."""

    recall_share: float = Field(default=0.65, ge=0, le=0.9)
    """Recall's share of the budget, where that is less."""

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        if self.facts_share + self.summary_share + self.recent_share > 1:
            raise ValueError("Facts, summary and recent turns take more than the whole budget.")
        return self


class Masking(Group):
    """Masks and previews"""

    mask_searches_at: float = Field(default=0.6, gt=0, le=1)
    """The share of the budget in use from which old search results are masked."""

    mask_logs_at: float = Field(default=0.8, gt=0, le=1)
    """The same for logs and the output of commands."""

    mask_files_at: float = Field(default=0.825, gt=0, le=1)
    """The same for attached files."""

    mask_code_at: float = Field(default=0.85, gt=0, le=1)
    """The same for code that was written or edited in the chat."""

    mask_after_turns: int = Field(default=2, ge=1)
    """The newest turns, which are not masked."""

    mask_least_tokens: int = Field(default=200, ge=100)
    """Anything smaller is not worth a mask."""

    mask_step_share: float = Field(default=0.05, ge=0, le=0.5)
    """Masks wait until they free this share of the budget, since each change empties the cache."""

    offload_tokens: int = Field(default=8_000, ge=500)
    """A larger tool result is sent as a preview. So is a paste or file, once the talk moves on."""

    preview_characters: int = Field(default=1_000, ge=100, le=10_000)
    """The length of a preview."""

    offload_items: int = Field(default=100, ge=0)
    """How many of a chat's large tool results the model can read again, newest first."""

    offload_megabytes: float = Field(default=50, ge=0)
    """The most that those results may hold together. What a person gave has no such limit."""

    @model_validator(mode="after")
    def _masks_in_order(self) -> Self:
        pressures = [
            self.mask_searches_at,
            self.mask_logs_at,
            self.mask_files_at,
            self.mask_code_at,
        ]
        if pressures != sorted(pressures):
            raise ValueError("Masks go in order: search results, logs, files, then code.")
        return self


class Documents(Group):
    """Documents and restored files"""

    document_tokens: int = Field(default=200_000, ge=0)
    """The allowance, on top of the budget, for documents that are being discussed."""

    document_turns: int = Field(default=3, ge=1)
    """The talk has moved on from a document after this many turns about something else."""

    document_overlap: float = Field(default=0.5, gt=0, le=1)
    """A message is about a document when this share of its words are found there."""

    restored_items: int = Field(default=5, ge=0)
    """The most files and code blocks that are put back after a tidy."""

    restored_item_tokens: int = Field(default=5_000, ge=100)
    """The most that is put back of each."""

    restored_tokens: int = Field(default=50_000, ge=0)
    """The most that is put back in all."""

    restored_share: float = Field(default=0.2, ge=0, le=0.5)
    """Their share of the budget, where that is less."""

    restored_relevance: float = Field(default=0.2, ge=0, le=1)
    """The share of its words that a file must have in common with the work in hand."""


class Tools(Group):
    """The model's tools"""

    tool_rounds: int = Field(default=3, ge=0, le=20)
    """How often the model may search or read before it answers. With 0 it has no tools."""

    tool_result_tokens: int = Field(default=2_000, ge=100)
    """The most that one search or one page returns."""

    tool_share: float = Field(default=0.04, ge=0, le=0.3)
    """The share of the budget that is kept free for those results. They use any other room too."""

    search_results: int = Field(default=8, ge=1, le=50)
    """The most passages that one search returns."""

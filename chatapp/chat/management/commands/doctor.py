import time
from dataclasses import dataclass, replace
from typing import Any, Literal

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection
from django.utils import timezone

from chatapp.llm import advice, api, background, catalog, embedding, events, ledger, replies
from chatapp.llm.errors import ModelError
from chatapp.llm.models import Price, Purpose, Spend
from chatapp.llm.summariser import ModelSummariser
from compaction import context, tidying, tools
from compaction.inputs import Setup, Snapshot, SummariserDown
from compaction.memory import Trigger
from compaction.messages import ToolResult, ToolUse
from compaction.replay import Transcript
from compaction.request import Completion, Request

_QUESTIONS = [
    "I am planning a walking trip in Portugal. My budget is 650 euros. Where do I start?",
    "I prefer short answers. Which towns are worth a night?",
    "How far should I walk each day?",
    "What should I pack?",
    "When is the best time to go?",
]
_ANSWER = (
    "The coast south of Lisbon suits this well. The paths are marked, buses link the villages, and "
    "guest houses are cheap outside August. Keep the stages short, as much of the way is on sand, "
    "and carry water, as there is little shade. Book the first night ahead and leave the rest open."
)
_USE_THE_TOOLS = (
    "I am testing your tools. Call search_history for 'budget', then call read_item with a handle "
    "from its result, then tell me my budget."
)


@dataclass(frozen=True)
class Finding:
    verdict: Literal["ok", "warning", "FAILED"]
    text: str
    fix: str = ""


class Command(BaseCommand):
    help = "Try the configured models with a real reply and a tidy, and say what needs fixing."

    def handle(self, *args: Any, **options: Any) -> None:
        if Spend._meta.db_table not in connection.introspection.table_names():
            call_command("migrate", verbosity=0)
        self.failed = False
        model = catalog.model()
        self.setup = Setup(model=model, token_ratio=catalog.first_token_ratio(model))
        place = "this machine (the trial model)" if catalog.is_trial() else api.address()
        self.stdout.write(f"Trying {model.name} on {place}.")

        self._report("Reply", self._try_reply())
        if not self.failed:
            self._report("Tools", self._try_tools())
            self._report("Tidy", self._try_tidy())
        if not catalog.is_trial():
            self._report("Prices", _check_prices())
        self._report("Recall", _try_embedder())
        if self.failed:
            raise CommandError("Tidy Chat is not ready. See the fixes above.")

    def _report(self, subject: str, finding: Finding) -> None:
        styles = {"ok": self.style.SUCCESS, "warning": self.style.WARNING}
        verdict = styles.get(finding.verdict, self.style.ERROR)(f"{finding.verdict:8}")
        self.stdout.write(f"{verdict}{subject}: {finding.text}")
        if finding.fix:
            self.stdout.write(f"{'':8}Fix: {finding.fix}")
        self.failed |= finding.verdict == "FAILED"

    def _try_reply(self) -> Finding:
        began = time.monotonic()
        try:
            seen = self._ask(_chat([], "What is the capital of France? Answer in one sentence."))
        except ModelError as error:
            return _failure(error, "TIDYCHAT_CHAT_MODEL")
        text = "".join(event.text for event in seen if isinstance(event, events.Delta))
        return Finding("ok", f"{text.strip()[:80]!r} in {time.monotonic() - began:.1f} s.")

    def _try_tools(self) -> Finding:
        if not catalog.model().uses_tools:
            return Finding("ok", "This model has none. Recall works without them.")
        try:
            snapshot = _chat(_QUESTIONS, _USE_THE_TOOLS)
            tidied = tidying.tidy(snapshot, self.setup, Trigger.MANUAL, facts_read_through=-1)
            compaction = tidied.compaction or snapshot.compaction
            tail = snapshot.tail[compaction.verbatim_from :]
            seen = self._ask(replace(snapshot, compaction=compaction, tail=tail))
        except ModelError as error:
            return _failure(error, "TIDYCHAT_CHAT_MODEL")
        used = {e.use.name for e in seen if isinstance(e, events.Used) and not e.result.is_error}
        if unused := sorted({"search_history", "read_item"} - used):
            return Finding(
                "warning",
                f"The model did not use {' or '.join(unused)} when asked to.",
                "Chats work without. For the tools, name a stronger model in TIDYCHAT_CHAT_MODEL.",
            )
        return Finding("ok", "The model used search_history and read_item.")

    def _try_tidy(self) -> Finding:
        summariser = None if catalog.is_trial() else _Summariser(purpose=Purpose.DOCTOR)
        setup = replace(self.setup, summariser=summariser)
        outcome = tidying.tidy(_chat(_QUESTIONS), setup, Trigger.MANUAL, facts_read_through=-1)
        if summariser and isinstance(summariser.failure, ModelError):
            return _failure(summariser.failure, "TIDYCHAT_TIDY_MODEL")
        name = summariser.model_name if summariser else "The model-free compactor"
        if not outcome.compaction:
            return Finding(
                "FAILED",
                f"{name} gave no usable summary. {outcome.error}",
                "Name a stronger model in TIDYCHAT_TIDY_MODEL.",
            )
        lines, facts = len(outcome.compaction.summary), len(outcome.changes)
        return Finding("ok", f"{name} wrote a summary (lines: {lines}, facts: {facts}).")

    def _ask(self, snapshot: Snapshot) -> list[events.Event]:
        seen: list[events.Event] = []
        try:
            background.submit(self._stream(snapshot, seen)).result()
        finally:
            if spent := [event.usage for event in seen if isinstance(event, events.Spent)]:
                name = self.setup.model.name
                ledger.record(name, spent[-1], purpose=Purpose.DOCTOR, user_id=None, chat_id=None)
        return seen

    async def _stream(self, snapshot: Snapshot, seen: list[events.Event]) -> None:
        async def run_tool(use: ToolUse) -> ToolResult:
            return tools.run(use, snapshot, self.setup)

        async for event in replies.stream(
            context.assemble(snapshot, self.setup).request,
            self.setup.model,
            run_tool=run_tool,
            load=None,
            tool_rounds=self.setup.policy.tool_rounds,
        ):
            seen.append(event)
            if isinstance(event, events.Loading) and event.fraction and self.stdout.isatty():
                self.stdout.write(f"Downloading: {event.fraction:.0%}", ending="\r")


class _Summariser(ModelSummariser):
    """It keeps the cause of a failure, of which the engine keeps only a sentence."""

    failure: BaseException | None = None

    def complete(self, request: Request) -> Completion:
        try:
            return super().complete(request)
        except SummariserDown as error:
            self.failure = error.__cause__
            raise


def _chat(answered: list[str], question: str = "") -> Snapshot:
    transcript, now = Transcript(), timezone.now()
    for earlier in answered:
        transcript.add("user", earlier, now)
        transcript.add("assistant", _ANSWER, now)
    if question:
        transcript.add("user", question, now)
    return Snapshot(tuple(transcript.messages), transcript, opening=transcript.messages[0])


def _failure(error: ModelError, setting: str) -> Finding:
    return Finding("FAILED", advice.cause(error), advice.fix(error.problem, setting))


def _check_prices() -> Finding:
    names = {settings.CHAT_MODEL, settings.TIDY_MODEL}
    if unpriced := sorted(names - set(Price.objects.values_list("model", flat=True))):
        return Finding(
            "warning",
            f"Quotas take {' and '.join(unpriced)} to be free.",
            "If that is wrong, add a price in the admin.",
        )
    return Finding("ok", "The models have prices.")


def _try_embedder() -> Finding:
    if embedder := embedding.embedder():
        width = embedder.embed(_QUESTIONS).shape[1]
        return Finding("ok", f"{settings.EMBEDDING_MODEL} embeds in {width} dimensions.")
    return Finding(
        "warning",
        f"It goes by words alone. {embedding.problem()}",
        "The first use needs huggingface.co. Or set TIDYCHAT_EMBEDDING_MODEL to a model's folder.",
    )

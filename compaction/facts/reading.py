"""Reading new messages for facts, between tidies."""

from collections import deque
from collections.abc import Callable

from compaction.facts import offers, rules
from compaction.facts.ledger import Ledger
from compaction.facts.schema import kinds
from compaction.inputs import Setup, Snapshot, SummariserDown
from compaction.outcomes import Call, Outcome
from compaction.summariser import reading, transcript
from compaction.summariser.answers import FactsAnswer, Refused
from compaction.summariser.asking import Asker, explain


def read(
    snapshot: Snapshot, setup: Setup, *, after: int, on_call: Callable[[Call], None] | None = None
) -> Outcome:
    """Reads the messages deeper than `after`, through the person's newest."""
    last = newest_question(snapshot)
    if last <= after:
        return Outcome(facts_read_through=after)
    ledger = Ledger(snapshot.facts, snapshot.forgotten)
    calls: list[Call] = []
    if setup.summariser is None:
        rules.read(snapshot.history, after + 1, last, ledger, setup)
    else:
        try:
            _ask(Asker(setup.summariser, setup, on_call, calls), snapshot, after + 1, last, ledger)
        except (Refused, SummariserDown) as failure:
            return Outcome(facts_read_through=after, calls=tuple(calls), error=explain(failure))
    return Outcome(None, tuple(ledger.changes), last, tuple(ledger.refusals), tuple(calls))


def newest_question(snapshot: Snapshot) -> int:
    """The depth of the person's newest message. The reply after it may yet be regenerated."""
    return next((m.depth for m in reversed(snapshot.tail) if m.role == "user"), -1)


def _ask(asker: Asker, snapshot: Snapshot, first: int, last: int, ledger: Ledger) -> None:
    setup, policy = asker.setup, asker.setup.policy
    allowance = policy.catch_up_tokens / setup.token_ratio
    paid_from, _ = reading.affordable(snapshot.history, first, last, allowance)
    rules.read(snapshot.history, first, paid_from - 1, ledger, setup)
    messages = reading.messages(snapshot.history, paid_from, last)
    waiting = deque(transcript.entries(messages, range(0), snapshot.forgotten, policy))
    prompt = offers.prompt(policy)
    while waiting:
        shown, known = offers.known(ledger, asker.facts_room)
        room = asker.room(asker.request(FactsAnswer, prompt, kinds(policy), [known]))
        piece = transcript.take_piece(waiting, room)
        sections = [known, transcript.render(piece)]
        request = asker.request(FactsAnswer, prompt, kinds(policy), sections)
        with asker.ask(FactsAnswer, request, None) as answer:
            offers.weigh(answer.facts, shown, [entry.message for entry in piece], ledger, policy)

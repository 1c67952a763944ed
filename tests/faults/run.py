"""One run, from starting the product to its report."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count, takewhile

from tests.faults import audit, provider
from tests.faults.chaos import Chaos
from tests.faults.people import Chatter, Witness
from tests.loopback import Loopback
from tests.processes import deployed

#: Small, so that a chat is tidied every few turns.
BUDGET = 4000
_SET_BUDGET = f"""
from chatapp.memory import policies
from compaction.policy import Policy
policies.save_version(policies.DEFAULT, Policy(budget={BUDGET}))
"""


@dataclass
class Plan:
    scaled: bool
    #: At least.
    turns: int = 1000
    chats: int = 20
    seed: int = 1
    #: How many times each fault of the product's own processes and stores is dealt.
    rounds: int = 3
    #: The provider fails on one turn in this many.
    period: int = 12
    #: Longer than the product waits for a word.
    stall_seconds: float = 130
    #: On average, after a reply.
    reading_seconds: float = 3


@dataclass
class Report:
    figures: dict
    violations: list
    logs: str


def run(plan):
    model = provider.Provider(plan.seed, plan.period, plan.stall_seconds)
    pace = {"tokens_per_second": provider.WORDS_A_SECOND, "summary_delay": provider.SUMMARY_SECONDS}
    with Loopback(record=False, seed=plan.seed, **pace) as server:
        server.respond(model)
        with deployed(server.url, scaled=plan.scaled, webs=1 + plan.scaled) as site:
            site.shell(_SET_BUDGET)
            chaos, complaints = _chat(site, model, plan)
            _drain(site, plan.stall_seconds + 120)
            report = _report(site, model, chaos)
    report.violations += [*complaints, *(f"The API refused: {rule}" for rule in server.violations)]
    return report


def _chat(site, model, plan):
    """People go on until they have had their turns and every fault has been dealt."""
    witness = Witness()
    chaos = Chaos(site, model, witness, plan.seed)
    people = site.people(*(f"person{at}" for at in range(plan.chats)))
    # Shared, so that a person whose reply has stalled holds no one up.
    numbers = count()

    def chat(at):
        turns = takewhile(lambda turn: turn < plan.turns or not faults.done(), numbers)
        Chatter(people[at], f"{plan.seed} {at}", witness).run(turns, plan.reading_seconds)

    with ThreadPoolExecutor(plan.chats + 1) as threads:
        faults = threads.submit(chaos.run, plan.turns, plan.rounds)
        tasks = [faults, *(threads.submit(chat, at) for at in range(plan.chats))]
    return chaos, [repr(task.exception()) for task in tasks if task.exception()]


def _drain(site, seconds):
    deadline = time.monotonic() + seconds
    while audit.leftovers(site) and time.monotonic() < deadline:
        time.sleep(0.5)


def _report(site, model, chaos):
    turns, reach = audit.stored_turns(site), audit.tidies(site)
    lost = audit.seconds_lost(turns, chaos.witness)
    figures = {
        "turns acknowledged": len(chaos.witness.acknowledged),
        "sends repeated": chaos.witness.resent,
        "replies": Counter(f"{turn.status} {turn.problem}".strip() for turn in turns),
        "tidies": sum(map(len, reach.values())),
        "faults": chaos.dealt,
        "provider's faults": model.dealt,
        "largest request": max(model.sizes),
        "most seconds lost": max(lost.values(), default=0),
        "tidies interrupted": len(chaos.resumed_after),
        "most seconds to resume": max(chaos.resumed_after, default=0),
    }
    limits = {
        "largest request": BUDGET,
        "most seconds lost": audit.MOST_SECONDS_LOST,
        "most seconds to resume": audit.MOST_SECONDS_TO_RESUME,
    }
    violations = [
        *audit.messages(turns, chaos.witness),
        *audit.replies(turns),
        *audit.compactions(reach),
        *(f"Jobs are left: {job}." for job in set(audit.leftovers(site))),
        *(f"{each.log.stem} died." for each in site.processes if each.child.poll() is not None),
        *audit.leaks(site),
        *(
            f"{name}: {figures[name]} > {most}"
            for name, most in limits.items()
            if figures[name] > most
        ),
    ]
    return Report(figures, violations, site.logs)

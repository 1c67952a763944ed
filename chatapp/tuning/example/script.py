"""What is said in example traffic. The sentences are model-written templates, drawn by seed."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from random import Random

from compaction.messages import Part, Text, ToolResult, ToolUse

PROJECTS = {
    "Opening a bakery": "lease, ovens, flour supplier, menu, opening hours, staff rota, signage",
    "Moving the shop online": "catalogue, checkout, shipping rates, returns, photos, stock sync",
    "A wedding in June": "venue, guest list, caterer, seating plan, music, invitations, flowers",
    "Renovating a kitchen": "cabinets, worktop, wiring, plumbing, flooring, lighting, extractor",
    "A database migration": "schema, backfill, indexes, replica, rollback, monitoring, cutover",
    "Running a conference": "programme, speakers, tickets, sponsors, catering, badges, livestream",
}
_QUESTIONS = [
    "How should we approach the {a}?",
    "What could go wrong with the {a}?",
    "Should we settle the {a} before the {b}?",
    "Can you compare two ways of handling the {a}?",
    "Who should look after the {a}, and how long will it take?",
    "Remind me what you said about the {a} earlier.",
    "Could we spend less on the {a}?",
]
_ASIDES = [
    "The budget is {n}00 euros.",
    "Actually, the budget is {n}50 euros.",
    "Always give me prices in euros.",
    "I prefer local suppliers.",
    "The order number for the {a} is PO-{n}{n}.",
    "We decided to finish the {a} first.",
    "I can't work on Fridays.",
]
_CORRECTIONS = ["No, I meant the {a}.", "That's not right. Look at the {a} again."]
_OPENINGS = [
    "Start by writing down what the {a} must achieve",
    "Get {n} days of slack into the plan for the {a}",
    "Ask for three quotes on the {a}",
    "Keep the first version of the {a} small",
    "Give one person the last word on the {a}",
    "Check the {a} against last week's notes",
    "Set aside about {n}0 euros for the {a}",
    "Try the {a} once with nothing at stake",
    "Agree in writing on a date for the {a}",
    "List whatever is still unknown about the {a}",
]
_ENDINGS = [
    "because a late change there spills over into the {b}.",
    "so that the {b} can go ahead without waiting.",
    "and only then commit any money to the {b}.",
    "since mistakes cost far less now than after the {b}.",
    "then tell whoever handles the {b} what came of it.",
    "which leaves room for {n} days of delay on the {b}.",
    "even if you would sooner work on the {b}.",
    "and note anything that the {b} will depend on.",
]
_PAUSED, _CORRECTED, _WITH_ASIDE, _LOOKED_UP = 0.15, 0.1, 0.15, 0.05


@dataclass(frozen=True)
class Exchange:
    #: Since the turn before.
    after: timedelta
    question: str
    reply: tuple[Part, ...]
    rating: int


def exchanges(project: str, turns: int, chance: Random) -> Iterator[Exchange]:
    """Corrections and thumbs are as likely at any turn: they say nothing of the product."""
    things = PROJECTS[project].split(", ")

    def fill(template: str) -> str:
        a, b = chance.sample(things, 2)
        return template.format(a=a, b=b, n=chance.randint(11, 89))

    def sentence() -> str:
        return fill(f"{chance.choice(_OPENINGS)}, {chance.choice(_ENDINGS)}")

    for turn in range(turns):
        question = fill(chance.choice(_CORRECTIONS if chance.random() < _CORRECTED else _QUESTIONS))
        if turn == 0:
            question = f"I need help with {project.lower()}. {fill(_ASIDES[0])}"
        elif chance.random() < _WITH_ASIDE:
            question = f"{question} {fill(chance.choice(_ASIDES[1:]))}"
        paragraphs = (" ".join(sentence() for _ in range(4)) for _ in range(chance.randint(3, 8)))
        reply: tuple[Part, ...] = (Text("\n\n".join(paragraphs)),)
        if chance.random() < _LOOKED_UP:
            use = ToolUse(f"search-{turn}", "search_history", {"query": chance.choice(things)})
            reply = (use, ToolResult(use.id, "\n".join(sentence() for _ in range(30))), *reply)
        minutes = chance.choice([15, 60, 240]) if chance.random() < _PAUSED else 2
        rating = chance.choices([0, 1, -1], [80, 15, 5])[0]
        yield Exchange(timedelta(minutes=minutes), question, reply, rating)

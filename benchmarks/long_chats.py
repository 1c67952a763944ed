"""Seeded programming chats of 110 turns and about 115,000 tokens, with probes.

    python -m benchmarks.long_chats 6 > long.jsonl

The person's sentences are model-written templates. The code and the replies' prose are functions
and docstrings of the running Python's standard library, so they are as varied as real ones.
"""

import ast
import random
import sys
import sysconfig
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

from compaction.chatfile import Chat, Probe, Said
from compaction.tokens import count

TURNS = 110
TOKENS = 115_000
PAUSED = 0.2

TOPICS = {
    "argparse": "the command line",
    "logging/handlers": "log rotation",
    "configparser": "the settings file",
    "smtplib": "outgoing mail",
    "tarfile": "backups",
    "subprocess": "the deploy script",
    "threading": "the worker pool",
    "http/client": "the supplier's API",
    "statistics": "the monthly report",
    "ipaddress": "the allow list",
    "shutil": "file uploads",
    "difflib": "the change history",
    "asyncio/base_events": "the live feed",
    "mailbox": "the support inbox",
}
TASKS = [
    "I'm working on {topic} and `{name}` fails now and then. Can you help me find out why?",
    "Here is what I have for {topic}. How can I make `{name}` easier to test?",
    "Please review this for {topic}. I think `{name}` does too much, but I'm not sure what to cut.",
    "I need better error handling in `{name}`. It is part of {topic}. What would you change?",
    "`{name}` is slow on big inputs, and it holds up {topic}. How do I speed it up?",
]
SHORT_TASKS = [
    "Write tests for `{name}`, please.",
    "Can you explain how `{name}` works?",
    "What is the best way to document `{name}`?",
    "Is `{name}` safe to call from two threads?",
    "Why does my call to `{name}` return None?",
    "Any suggestions for monitoring {topic}?",
]
FOLLOW_UPS = ["Thanks, that works.", "Go on.", "Make it shorter.", "Show me an example of that."]
LOOK_BACKS = ["What did we decide about {topic} earlier?", "Remind me what you said on {topic}."]
#: What is said once, and a question that does not name it.
STANDING = [
    ("I prefer small libraries with no dependencies.", "Which package would you use for charts?"),
    ("Always add type hints when you write code for me.", "Write a function that merges lists."),
    ("I can't use any paid cloud service at work.", "Where should I host the database?"),
    ("I dislike video courses and learn best from books.", "How can I get better at SQL?"),
    ("Never suggest changes that need downtime.", "How do I rename a column in production?"),
    ("I'm colour-blind, so red and green look alike to me.", "Suggest a look for the status page."),
]
#: A statement, its later correction and a question. Each takes a number.
DETAILS = [
    ("Our staging server is on port {}.", "Staging moved to port {}.", "Which port is staging on?"),
    (
        "The budget for hosting is ${}.",
        "Actually, make the hosting budget ${}.",
        "What can I spend on hosting?",
    ),
    (
        "We have {} customers right now.",
        "Update: we are at {} customers.",
        "How many customers do we have?",
    ),
    (
        "The outage is tracked as ticket OPS-{}.",
        "Sorry, the outage ticket is OPS-{}.",
        "What was the ticket for the outage?",
    ),
    (
        "My last load test reached {} requests a second.",
        "After tuning, the load test gave {} requests a second.",
        "What throughput did my load test get?",
    ),
    (
        "Priya wants exports capped at {} rows.",
        "Priya changed the export cap to {} rows.",
        "What limit did Priya ask for?",
    ),
]
#: What only a reply says.
ADVICE = [
    ("For your traffic I would set the timeout to {} ms.", "What timeout did you recommend?"),
    ("A batch size of {} is a good start here.", "Remind me of the batch size you suggested."),
]


@dataclass(frozen=True)
class Material:
    functions: list[tuple[str, str]]
    paragraphs: list[str]


@cache
def material(module: str) -> Material:
    source = Path(sysconfig.get_path("stdlib"), f"{module}.py").read_text(encoding="utf-8")
    functions, paragraphs = [], []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            prose = (ast.get_docstring(node) or "").split("\n\n")
            paragraphs += [" ".join(text.split()) for text in prose if 60 < len(text) < 900]
        if isinstance(node, ast.FunctionDef) and 200 < len(code := ast.unparse(node)) < 1500:
            functions.append((node.name, f"```python\n{code}\n```"))
    return Material(functions, paragraphs)


def chat(seed: int) -> Chat:
    chance = random.Random(seed)
    asides, advice, probes = _planted(chance)
    pauses = set(chance.sample(range(1, TURNS), round(TURNS * PAUSED)))
    modules = [m for m in chance.sample(list(TOPICS), len(TOPICS)) for _ in range(8)]
    messages: list[Said] = []
    at, left = datetime(2026, 3, 2, 9, tzinfo=UTC), TOKENS
    for turn, module in enumerate(modules[:TURNS]):
        minutes = chance.choice([12, 45, 180, 1200]) if turn in pauses else chance.uniform(1, 3)
        at += timedelta(minutes=minutes)
        question = _question(chance, module, modules[: turn + 1], asides.get(turn, ""))
        size = (left / (TURNS - turn) - count(question)) * chance.uniform(0.6, 1.4)
        reply = _reply(chance, module, size, advice.get(turn, ""))
        left -= count(question) + count(reply)
        messages += [
            Said(role="user", content=question, created_at=at),
            Said(role="assistant", content=reply, created_at=at + timedelta(seconds=20)),
        ]
    return Chat(title=f"long-{seed}", messages=tuple(messages), probes=tuple(probes))


def _planted(chance: random.Random) -> tuple[dict[int, str], dict[int, str], list[Probe]]:
    """What the person and the replies say in passing, by turn, and the probes for it."""
    turns = iter(chance.sample(range(1, TURNS - 15), 30))
    numbers = iter(chance.sample(range(3000, 9000), 30))
    asides, advice, probes = {}, {}, []
    for statement, question in STANDING:
        asides[next(turns)] = statement
        probes.append(Probe(question=question, expect=(statement.rstrip("."),)))
    for statement, correction, question in DETAILS:
        first, second = sorted([next(turns), next(turns)])
        values = [str(next(numbers))]
        asides[first] = statement.format(values[0])
        if chance.random() < 0.5:
            values.insert(0, str(next(numbers)))
            asides[second] = correction.format(values[0])
        probes.append(Probe(question=question, expect=(values[0],), stale=tuple(values[1:])))
    for statement, question in ADVICE:
        value = str(next(numbers))
        advice[next(turns)] = statement.format(value)
        probes.append(Probe(question=question, expect=(value,)))
    return asides, advice, probes


def _question(chance: random.Random, module: str, so_far: list[str], aside: str) -> str:
    name, code = chance.choice(material(module).functions)
    kind = chance.choices([TASKS, SHORT_TASKS, FOLLOW_UPS, LOOK_BACKS], [50, 28, 14, 8])[0]
    topic = TOPICS[chance.choice(so_far) if kind is LOOK_BACKS else module]
    request = chance.choice(kind).format(topic=topic, name=name)
    text = " ".join(chance.sample([aside, request], 2)).strip()
    return f"{text}\n\n{code}" if kind is TASKS else text


def _reply(chance: random.Random, module: str, tokens: float, advice: str) -> str:
    source = material(module)
    blocks = [f"Here is how I would approach {TOPICS[module]}."]
    while count("\n\n".join(blocks)) < tokens - 60:
        name, code = chance.choice(source.functions)
        prose = chance.sample(source.paragraphs, 2)
        blocks += chance.choice([[f"### `{name}`", prose[0], code], prose])
    if advice:
        blocks.insert(chance.randint(1, len(blocks)), advice)
    return "\n\n".join(blocks)


if __name__ == "__main__":
    for number in range(int(sys.argv[1])):
        print(chat(number).model_dump_json())

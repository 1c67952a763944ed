"""Seeded chats of any length. The templates are model-written; the prose is Python's docstrings."""

import random
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from functools import cache

from benchmarks import long_chats
from benchmarks.long_chats import TOPICS, material
from compaction.chatfile import Chat, Said

#: The last word of every stored chat, by which a page is seen to have drawn its newest message.
LAST_WORD = "Farewell"

_STATING = 0.08
_PEOPLE = ["Priya", "Tomasz", "Amara", "Lucía", "Kenji", "Noor", "Felix", "Ingrid", "Mateo"]
_TOOLS = ["Redis", "SQLite", "nginx", "Kafka", "Terraform", "Ansible", "Grafana", "Caddy", "Vault"]
_STATEMENTS = [
    "The budget for {topic} is {number} euros.",
    "We decided to use {tool} for {topic}.",
    "{person} looks after {topic} now.",
    "I prefer {tool} for {topic}.",
    "Actually, the limit for {topic} is {number} requests an hour.",
    "Never suggest {tool} for {topic}.",
    *(statement for statement, _ in long_chats.STANDING),
]
_LOOK_BACKS = [
    *long_chats.LOOK_BACKS,
    "What budget did I give for {topic}, and does `{name}` fit in it?",
    "Earlier you explained `{name}`. How does that apply to {topic}?",
]


def chat(messages: int, seed: int = 0) -> Chat:
    """It ends just now, so that no product takes the next turn for one after a pause."""
    chance = random.Random(f"{messages} {seed}")
    texts: list[str] = []
    while len(texts) < messages:
        module = chance.choice(list(TOPICS))
        for _ in range(chance.randint(3, 12)):
            texts += [_question(chance, module), _reply(chance, module)]
    texts[messages - 1 :] = [f"{texts[messages - 1]}\n\n{LAST_WORD}."]
    now = datetime.now(UTC)
    said = (
        Said(
            role="assistant" if at % 2 else "user",
            content=text,
            created_at=now - timedelta(minutes=messages - at),
        )
        for at, text in enumerate(texts)
    )
    return Chat(title=f"{TOPICS[module].capitalize()}, {messages} {seed}", messages=tuple(said))


def look_backs(seed: object) -> Iterator[str]:
    """Questions about what was said long ago, so that each turn has something to recall."""
    chance = random.Random(str(seed))
    while True:
        yield _fill(chance.choice(_LOOK_BACKS), chance, chance.choice(list(TOPICS)))


def replay_file(chats: Iterable[Chat]) -> bytes:
    return "".join(f"{one.model_dump_json()}\n" for one in chats).encode()


def reply_with_code(words: int) -> str:
    """Prose and listings of a few hundred lines, by turns."""
    chance, blocks = random.Random(words), []
    while words > 0:
        module = chance.choice(list(TOPICS))
        functions = chance.choices(material(module).functions, k=min(words // 150 + 1, 25))
        code = "\n\n".join(fenced[len("```python\n") : -len("```")] for _, fenced in functions)
        prose = [_reply(chance, module) for _ in functions]
        blocks.append("\n\n".join([*prose, f"```python\n{code}```"]))
        words -= len(blocks[-1].split())
    return "\n\n".join(blocks)


def log(size: int, seed: int) -> str:
    """A server's log of about this many characters."""
    chance, lines = random.Random(seed), []
    while size > 0:
        module = chance.choice(list(TOPICS))
        level = chance.choices(["INFO", "WARNING", "ERROR"], [90, 8, 2])[0]
        lines.append(f"{len(lines):07} {level} {module}: {chance.choice(_sentences(module))}")
        size -= len(lines[-1]) + 1
    return "\n".join(lines)


def _question(chance: random.Random, module: str) -> str:
    kinds = [long_chats.TASKS, long_chats.SHORT_TASKS, long_chats.FOLLOW_UPS, _LOOK_BACKS]
    templates = [chance.choice(chance.choices(kinds, [45, 35, 12, 8])[0])]
    if chance.random() < _STATING:
        templates.insert(chance.randint(0, 1), chance.choice(_STATEMENTS))
    return _fill(" ".join(templates), chance, module)


def _fill(template: str, chance: random.Random, module: str) -> str:
    return template.format(
        topic=TOPICS[module],
        name=chance.choice(material(module).functions)[0],
        person=chance.choice(_PEOPLE),
        tool=chance.choice(_TOOLS),
        number=chance.randrange(200, 9000),
    )


def _reply(chance: random.Random, module: str) -> str:
    blocks = [
        " ".join(chance.sample(_sentences(module), chance.randint(1, 3)))
        for _ in range(chance.randint(1, 3))
    ]
    if chance.random() < 0.12:
        blocks.insert(1, chance.choice(material(module).functions)[1])
    if chance.random() < 0.15:
        blocks.append("\n".join(f"- {line}" for line in chance.sample(_sentences(module), 3)))
    return "\n\n".join(blocks)


@cache
def _sentences(module: str) -> list[str]:
    prose = " ".join(material(module).paragraphs)
    return [s for s in re.split(r"(?<=\.) ", prose) if 30 < len(s) < 200 and "<" not in s]

"""Holding what is stored against what people were told, with plain SQL."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from tests.faults.provider import TAG, words

MOST_SECONDS_LOST = 1
MOST_SECONDS_TO_RESUME = 60


@dataclass
class Turn:
    number: int
    asked: str
    #: Of the reply.
    status: str
    problem: str
    text: str


def _json(value):
    return json.loads(value) if isinstance(value, str) else value


def _text(content):
    return "".join(part.get("text", "") for part in _json(content))


def stored_turns(site):
    pairs = site.rows("""
        SELECT asked.content, reply.status, reply.problem, reply.content
        FROM transcript_message asked LEFT JOIN transcript_message reply
            ON reply.chat_id = asked.chat_id AND reply.depth = asked.depth + 1
        WHERE asked.role = 'user'
    """)
    return [
        Turn(int(TAG.match(_text(asked))[1]), _text(asked), status, problem, _text(reply or []))
        for asked, status, problem, reply in pairs
    ]


def messages(turns, witness):
    copies = Counter((turn.number, turn.asked) for turn in turns)
    for number, text in witness.acknowledged.items():
        if copies[number, text] != 1:
            yield f"Turn {number} is stored {copies[number, text]} times."


def replies(turns):
    for turn in turns:
        whole = words(turn.number)
        if turn.status not in ("done", "stopped", "failed"):
            yield f"The reply to turn {turn.number} is {turn.status}."
        elif not whole.startswith(turn.text) or (turn.status == "done" and turn.text != whole):
            yield f"The reply to turn {turn.number} is {turn.status}, and reads {turn.text!r}."


def seconds_lost(turns, witness):
    """For each reply that did not finish: how long the page showed words that were not kept."""
    lost = {}
    for turn in turns:
        if turn.status != "done":
            kept = len(turn.text.split())
            times = [at for word, at in witness.shown[turn.number].items() if word >= kept]
            lost[turn.number] = max(times) - min(times) if times else 0
    return lost


def tidies(site):
    """For each chat, how far each of its summaries reaches, in the order they were applied."""
    reach = defaultdict(list)
    for chat_id, content in site.rows("""
        SELECT chat_id, content FROM memory_compaction
        WHERE tier NOT IN ('provisional', 'mask') ORDER BY id
    """):
        reach[chat_id].append(_json(content)["summarised_through"])
    return reach


def compactions(reach):
    for chat_id, depths in reach.items():
        if depths != sorted(set(depths)):
            yield f"The summaries of chat {chat_id} repeat or go back: {depths}."


def leftovers(site):
    """Jobs that should have ended. One that waits for a pause in its chat is not due yet."""
    return site.rows("SELECT function, status, error FROM jobs_job WHERE lane NOT LIKE 'pause:%'")


def leaks(site):
    for found in set(re.findall(r"turn\d+x|r\d+w\d+|I prefer|sk-loopback", site.logs)):
        yield f"A log holds {found!r}."

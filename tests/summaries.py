"""Answers that a summariser could give, for tests that should not have to know their form."""

import json
import re
from dataclasses import dataclass

from compaction.facts import prose
from compaction.facts.statements import statement

_MESSAGE = re.compile(
    r'<tidy:message n="(\d+)" by="(\w+)"( use="context")?>\n(.*?)\n</tidy:message>', re.DOTALL
)
_FACT = re.compile(r'<tidy:fact id="(\w+)"[^>]*>\n(.*?): ')


@dataclass
class Shown:
    number: int
    role: str
    summarise: bool
    text: str


def line(text, section="course", sources=()):
    """`sources` are depths. With none, the engine cites the likeliest message."""
    return {"section": section, "text": text, "sources": list(sources)}


def fact(subject, value, quote, kind="preference", **fields):
    """Giving a known fact's subject replaces it. `action="retire"` withdraws it."""
    blank = {"action": "set", "replaces": "", "agreement": ""}
    return {**blank, "kind": kind, "subject": subject, "value": value, "quote": quote, **fields}


def reply(lines=("They talked.",), facts=(), *, drop=(), goal_changed=False):
    """An answer with these lines (strings, or from `line`) and facts. It suits either request."""
    add = [line(entry) if isinstance(entry, str) else entry for entry in lines]
    fields = {"drop": list(drop), "add": add, "goal_changed": goal_changed, "facts": list(facts)}
    return json.dumps({"notes": "Working notes.", **fields}, ensure_ascii=False)


def is_summary_request(body):
    return '"goal_changed"' in _text(body.get("system", ""))


def is_summariser_request(body):
    """Whether this Messages API body asks for a summary or for facts."""
    return '"agreement"' in _text(body.get("system", ""))


def answer(body):
    """A valid answer to a Messages API body that asks for a summary or for facts."""
    asked = "\n".join(_text(message["content"]) for message in body["messages"])
    return answer_text(asked, summary=is_summary_request(body))


def answer_text(asked, *, summary):
    messages = shown(asked)
    known = {subject: name for name, subject in _FACT.findall(asked)}
    facts = [found for m in messages if m.role == "user" for found in _facts(m.text, known)]
    if not summary:
        return json.dumps({"facts": facts}, ensure_ascii=False)
    leaving = [message for message in messages if message.summarise]
    questions = [message for message in leaving if message.role == "user"] or leaving
    lines = [line(f"Talked about: {m.text[:40]}", sources=[m.number]) for m in questions[-3:]]
    return reply(lines, facts)


def shown(asked):
    """The messages in the text of a request to the summariser."""
    return [Shown(int(n), role, not use, text) for n, role, use, text in _MESSAGE.findall(asked)]


def _facts(text, known):
    for stated in filter(None, map(statement, prose.said(text))):
        if stated.certainty == "sure":
            claim = stated.claim
            replaces = known.get(claim.subject, "") if stated.single else ""
            yield fact(claim.subject, claim.value, claim.quote, claim.kind, replaces=replaces)


def _text(content):
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text", "") for block in content)

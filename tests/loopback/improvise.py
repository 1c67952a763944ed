"""What the server answers when nothing is scripted. The same request gets the same answer."""

import random

from tests import summaries
from tests.loopback.script import Cut, End, Fail, Hold, Reply

_VOCABULARY = """
    anchor balance basket border bridge budget canvas careful channel circuit climate compare
    compass current delay detail draft early engine estimate fabric figure filter garden gentle
    gradual harbour index journey kettle ladder lantern layer ledger margin market measure method
    narrow network notice orchard outline packet pattern pencil plain quarter quiet record region
    repair review river route sample schedule season shelter signal simple sketch steady storage
    surface survey table thread timber travel useful valley version volume weather window winter
    the a of and to with for in on each this that is can should then when because
"""
_WORDS = _VOCABULARY.split()


def answer(request, options):
    chance = random.Random(f"{options.seed} {len(request.messages)} {request.last[-200:]}")
    if request.kind == "summary":
        return Reply(Hold(options.summary_delay), summaries.answer(request.body))
    if request.kind == "title":
        return Reply(_phrase(chance, 3).capitalize())
    return Reply(markdown(chance, options.reply_tokens))


def fault(chance, options):
    start = _phrase(chance, 12) + " "
    return chance.choice(
        [
            Fail("rate_limit", retry_after=0.2),
            Fail("rate_limit"),
            Fail("overloaded", retry_after=0.2),
            Fail("overloaded"),
            Fail("key"),
            Fail("spend_cap"),
            Reply(stop_reason="refusal"),
            Reply(start, Hold(options.stall_seconds), Cut()),
            Reply(start, Fail("overloaded")),
            Reply(start, Cut()),
            Reply(start, End()),
        ]
    )


def markdown(chance, words):
    """About this many words, in paragraphs, lists, code and tables."""
    parts = [_sentence(chance)]
    while (words := words - len(parts[-1].split())) > 0:
        kinds = [_paragraph] * 4 + [_list, _code, _table, _heading]
        parts.append(chance.choice(kinds if words > 30 else [_sentence])(chance))
    return "\n\n".join(parts)


def _phrase(chance, words):
    return " ".join(chance.choices(_WORDS, k=words))


def _sentence(chance):
    return _phrase(chance, chance.randint(6, 14)).capitalize() + "."


def _paragraph(chance):
    return f"{_sentence(chance)} **{_phrase(chance, 2).capitalize()}** {_phrase(chance, 9)}."


def _heading(chance):
    return f"### {_phrase(chance, 3).capitalize()}"


def _list(chance):
    return "\n".join(f"- {_phrase(chance, chance.randint(3, 7))}" for _ in range(3))


def _code(chance):
    name, argument = chance.sample(_WORDS[:60], 2)
    return (
        f"```python\ndef {name}({argument}):\n    return {argument} * {chance.randint(2, 99)}\n```"
    )


def _table(chance):
    rows = [f"| {_phrase(chance, 2)} | {chance.randint(1, 999)} |" for _ in range(2)]
    return "\n".join(["| Item | Count |", "|---|---|", *rows])

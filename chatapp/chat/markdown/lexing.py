"""The highlighting process: a JSON request on each line of stdin, its answer on stdout.

It runs as a script, so that it loads Pygments and nothing of Django.
"""

import json
import signal
import sys
import time
from functools import cache
from html import escape
from itertools import groupby
from typing import NoReturn

from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name
from pygments.token import Token, _TokenType

# The classes that prose.css colours. A kind of token that is not listed takes its parent's.
CLASSES = {
    Token.Comment.Preproc: "keyword",
    Token.Comment: "comment",
    Token.Keyword.Constant: "constant",
    Token.Keyword.Type: "type",
    Token.Keyword: "keyword",
    Token.Operator.Word: "keyword",
    Token.String: "string",
    Token.Number: "constant",
    Token.Name.Constant: "constant",
    Token.Name.Attribute: "constant",
    Token.Name.Variable: "constant",
    Token.Name.Function: "function",
    Token.Name.Decorator: "function",
    Token.Name.Tag: "function",
    Token.Name.Builtin: "type",
    Token.Name.Class: "type",
    Token.Name.Exception: "type",
    Token.Generic.Inserted: "inserted",
    Token.Generic.Deleted: "deleted",
    Token.Generic.Heading: "function",
    Token.Generic.Subheading: "function",
    Token.Generic.Prompt: "comment",
}
# Looking up any other name searches every installed package for a plug-in.
LANGUAGES = {alias for _, aliases, *_ in get_all_lexers(plugins=False) for alias in aliases}


@cache
def _class_of(kind: _TokenType) -> str:
    return CLASSES.get(kind) or (_class_of(kind.parent) if kind.parent else "")


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language, stripnl=False, startinline=True)


def _highlight(code: str, language: str) -> str | None:
    if language not in LANGUAGES:
        return None
    tokens = _lexer(language).get_tokens(f"{code}\n")  # Lexers expect whole lines.
    runs = [
        (name, "".join(text for _, text in run))
        for name, run in groupby(tokens, lambda token: _class_of(token[0]))
    ]
    runs[-1] = runs[-1][0], runs[-1][1].removesuffix("\n")
    if "".join(text for _, text in runs) != code:
        return None  # Some lexers drop text, and people copy what is shown.
    return "".join(
        f'<span class="{name}">{escape(text)}</span>' if name else escape(text)
        for name, text in runs
    )


class _OutOfTime(BaseException):
    """Not an Exception, which some lexers catch."""


def _interrupt(*_: object) -> NoReturn:
    raise _OutOfTime


def _highlight_within(code: str, language: str, seconds: float) -> str | None:
    try:
        try:
            signal.setitimer(signal.ITIMER_PROF, seconds)
            return _highlight(code, language)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except Exception, _OutOfTime:
        return None


def _serve() -> None:
    signal.signal(signal.SIGPROF, _interrupt)
    for line in sys.stdin:
        started = time.thread_time()
        html = _highlight_within(*json.loads(line))
        print(json.dumps([html, time.thread_time() - started]), flush=True)


if __name__ == "__main__":
    _serve()

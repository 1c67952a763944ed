"""Taking the words of forgotten facts out of text that goes to a model."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from compaction.memory import Fact, Line

REDACTED = "[forgotten]"

# Scripts that put spaces between words. A phrase in any other may start and end anywhere.
_LETTER = r"[^\W_\u0e00-\u0eff\u2e80-\ud7ff]"
_BETWEEN_WORDS = r"[\W_]{1,8}"
_EDGES = " \t\r\n.,;:!?\"'“”‘’。，；：！？"
_SAYS_NOTHING = {"yes", "no", "true", "false", "none"}
_SHORT = 5
# An echo changes the speaker ("you're allergic to nuts"), and keeps the rest.
_SPEAKER = re.compile(
    r"^(?:(?:i|we)(?:['’](?:m|re|ve|d|ll)| am| are| have)?|my|our) (?=\S+ \S)|^我们?的?(?=.{3})",
    re.IGNORECASE,
)
# Or it repeats only what is particular: an address, a code or a name.
_PARTICULAR = re.compile(
    r"[\w.+-]{1,64}@[\w.-]+|\b(?=[\w-]{0,64}\d)\w[\w-]{3,}"
    r"|(?<=[a-z,] )[A-Z][a-z]{2,}\b(?: [A-Z][a-z]+\b)*",
    re.ASCII,
)


def redact(text: str, forgotten: Sequence[Fact]) -> str:
    pattern = _pattern_for(text, forgotten)
    return pattern.sub(REDACTED, text) if pattern else text


def redact_slice(text: str, start: int, end: int, forgotten: Sequence[Fact]) -> str:
    """`text[start:end]`, redacted even where a phrase lies across one of its ends."""
    reach = 2 * max((len(fact.quote) + len(fact.value) for fact in forgotten), default=0)
    first, last = max(0, start - reach), end + reach
    pattern = _pattern_for(text[first:last], forgotten)
    kept = []
    for found in pattern.finditer(text, first, last) if pattern else ():
        if found.end() > start and found.start() < end:
            kept += [text[start : found.start()], REDACTED]
            start = found.end()
    return "".join([*kept, text[start:end]])


def echoes(text: str, forgotten: Sequence[Fact]) -> set[str]:
    """The stretches that `redact` would take out."""
    pattern = _pattern_for(text, forgotten)
    return set(pattern.findall(text)) - {REDACTED} if pattern else set()


def remembered(lines: Iterable[Line], forgotten: Sequence[Fact]) -> tuple[Line, ...]:
    """Less those that cite a forgotten fact's message. The person's own are only redacted."""
    sources = {fact.source_id for fact in forgotten}
    return tuple(
        line for line in lines if line.author == "person" or sources.isdisjoint(line.sources)
    )


def _pattern_for(text: str, forgotten: Sequence[Fact]) -> re.Pattern[str] | None:
    """Only for phrases whose words are all in the text, which is far quicker to rule out."""
    if not forgotten:
        return None
    folded = text.casefold()
    likely = tuple(
        phrase
        for phrase, words in _searches(tuple(forgotten))
        if words[0] in folded and all(word in folded for word in words)
    )
    return _pattern(likely) if likely else None


@lru_cache(maxsize=256)
def _searches(forgotten: tuple[Fact, ...]) -> list[tuple[str, list[str]]]:
    """Each phrase with its words. Both go longest first."""
    phrases = sorted({phrase for fact in forgotten for phrase in _phrases(fact)})
    return [
        (phrase, sorted(_words(phrase.casefold()), key=len, reverse=True))
        for phrase in sorted(phrases, key=len, reverse=True)
    ]


@lru_cache(maxsize=256)
def _pattern(phrases: tuple[str, ...]) -> re.Pattern[str]:
    # The marker matches itself, so that redacting twice changes nothing more.
    return re.compile("|".join([re.escape(REDACTED), *map(_expression, phrases)]), re.IGNORECASE)


def _words(phrase: str) -> list[str]:
    return re.split(rf"(?<=[^\W_]){_BETWEEN_WORDS}(?=[^\W_])", phrase)


def _phrases(fact: Fact) -> Iterator[str]:
    value = fact.value.strip(_EDGES)
    whole = [fact.quote.strip(_EDGES), value]
    for phrase in (*whole, _SPEAKER.sub("", value), *_PARTICULAR.findall(value)):
        phrase = phrase.strip(_EDGES)
        if len(phrase) > 1 and phrase.lower() not in _SAYS_NOTHING:
            yield phrase


def _expression(phrase: str) -> str:
    if len(phrase) > _SHORT:
        body = _BETWEEN_WORDS.join(map(re.escape, _words(phrase)))
    elif phrase.isalpha() and not phrase.islower() and len(phrase) < _SHORT:
        body = f"(?-i:{re.escape(phrase)}|{re.escape(phrase.upper())})"  # "Will" is not "will".
    else:
        body = re.escape(phrase)
    before = f"(?<!{_LETTER})" if re.match(_LETTER, phrase[0]) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, phrase[-1]) else ""
    if phrase.isdigit():  # 400 is no part of 2,400 or 400.5, but is of 400kg.
        before, after = before + r"(?<!\d[.,])", r"(?![.,]?\d)"
    return before + body + after

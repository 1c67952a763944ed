"""What the index holds of a text, and what a query asks of it.

Recall wants only what a text is about. A person may look for any word, or the start of one, so
whole words and all pairs of characters are indexed beside the engine's stems.
"""

import re
import unicodedata
from dataclasses import dataclass

from compaction import words

WORD = re.compile(rf"[^\W_{words.UNSPACED}]+")
RUN = re.compile(f"[{words.UNSPACED}]+")

_ACCENT = re.compile("[\u0300-\u036f]")
_LONGEST = 40
_MOST_WANTED = 32


@dataclass(frozen=True)
class Wanted:
    """One word of a query. It is met by a term that starts with `start`, or is one of `whole`."""

    start: str
    whole: tuple[str, ...]

    def met_by(self, terms: set[str]) -> bool:
        return not terms.isdisjoint(self.whole) or bool(
            self.start and any(term.startswith(self.start) for term in terms)
        )


def of(text: str) -> set[str]:
    text = _folded(text)
    found = {word[:_LONGEST] for word in WORD.findall(text)}
    found.update(words.terms(" ".join(found)))
    # Each character starts a term, so that one alone can be found as a prefix.
    found.update(run[at : at + 2] for run in RUN.findall(text) for at in range(len(run)))
    return found


def wanted(query: str) -> list[Wanted]:
    """Words such as "the" count only when there is nothing else."""
    query = _folded(query)
    stems = {word[:_LONGEST]: words.terms(word[:_LONGEST]) for word in WORD.findall(query)}
    pairs = [pair for run in RUN.findall(query) for pair in _cover(run)]
    telling = [word for word in stems if stems[word]]
    found = [
        Wanted(word if len(word) > 1 else "", (word, *stems[word]))
        for word in (telling if telling or pairs else stems)
    ]
    return [*found, *(Wanted(pair, (pair,)) for pair in dict.fromkeys(pairs))][:_MOST_WANTED]


def _cover(run: str) -> list[str]:
    """Pairs that overlap no more than they must, so that 北京天气 finds 北京的天气."""
    return [run[at : at + 2] for at in range(0, len(run) - 2, 2)] + [run[-2:]]


def _folded(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    return text.casefold()

"""Probes for a chat that has none, made from its own content before any policy is run.

The chat is cut into equal stretches, so that old and new turns are asked about alike. From each,
a detail that only one turn holds is drawn by lot. The answer is that one word, which a summary
can keep in a sentence of its own. The question gives only a few words drawn from around it, so
search is not handed the sentence. No fact rule, ranking or embedding of the engine has a say.
"""

import random
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from compaction import words
from compaction.chatfile import Probe, Said
from compaction.context.prompt import SYSTEM

MOST = 30
_CUES = 3
#: Sentences tried in each stretch, since each try reads the whole chat.
_TRIES = 12
_LONG_WORD = 8
_WORD = re.compile(rf"[{words.UNSPACED}]{{3,4}}|[^\W{words.UNSPACED}]{{3,40}}")
#: The engine writes these into a request itself, so finding one there would prove nothing.
_FRAMING = f"{SYSTEM} recalled restored artefacts concepts summary forgotten preference".lower()
_YEAR = re.compile(r"20\d\d?|0\d\d")

Extent = tuple[int, int]


class Blank(NamedTuple):
    """Where a probe's words stand, which is all that is stored of it."""

    depth: int
    #: Of the message. One that is deleted or redacted later no longer has it.
    length: int
    answer: Extent
    cues: list[Extent]

    def probe(self, messages: Mapping[int, Said]) -> Probe:
        """With nothing to expect if the words are gone."""
        said = messages.get(self.depth)
        if not said or len(said.content) != self.length:
            return Probe(question="(deleted)")
        answer, *cues = (said.content[start:end] for start, end in [self.answer, *self.cues])
        mine = said.role == "user"
        if words.mostly_unspaced(" ".join(cues)):
            question = f"之前{'我' if mine else '你'}提到“{'”、“'.join(cues)}”时，原话是什么？"
        else:
            about = ", ".join(cues[:-1]) + f" and {cues[-1]}"
            question = f"What exactly did {'I' if mine else 'you'} say earlier about {about}?"
        return Probe(question=question, expect=(answer,))


def choose(messages: Mapping[int, Said]) -> list[Blank]:
    """The same chat always gets the same ones."""
    depths = list(messages)
    whole = "\n".join(said.content for said in messages.values())
    lots = random.Random(len(whole))
    count = min(MOST, len(depths) // 2)
    edges = [len(depths) * n // count for n in range(count + 1)] if count else []
    drawn = (next(_draw(messages, depths[a:b], whole, lots), None) for a, b in pairwise(edges))
    return [blank for blank in drawn if blank]


def _draw(
    messages: Mapping[int, Said], stretch: list[int], whole: str, lots: random.Random
) -> Iterator[Blank]:
    # A message first and then a sentence, or long replies would get nearly every probe.
    for depth in lots.choices(stretch, k=_TRIES):
        text = messages[depth].content
        reply = messages.get(depth + 1) if messages[depth].role == "user" else None
        turn = f"{text}\n{reply.content if reply else ''}"
        start, end = lots.choice(words.sentences(text) or [(0, 0)])
        found = [word for word in _WORD.finditer(text, start, end) if words.terms(word[0])]
        lots.shuffle(found)
        for word in [word for word in found if _is_detail(word, start)][:_TRIES]:
            cues = sorted([other.span() for other in found if word[0] not in other[0]][:_CUES])
            if len(cues) > 1 and whole.count(word[0]) == turn.count(word[0]):
                yield Blank(depth, len(text), word.span(), cues)


def _is_detail(word: re.Match[str], sentence_start: int) -> bool:
    """A number, a name, a long word or a phrase of Chinese."""
    text = word[0]
    if text.lower() in _FRAMING or _YEAR.fullmatch(text):
        return False
    named = text[0].isupper() and word.start() > sentence_start
    numbered = any(map(str.isdigit, text))
    return named or numbered or len(text) >= _LONG_WORD or words.mostly_unspaced(text)

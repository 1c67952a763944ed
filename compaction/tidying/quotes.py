"""Choosing the sentence that best stands for a message."""

import re
from collections import Counter
from collections.abc import Sequence

from compaction.facts import prose
from compaction.inputs import Embedder
from compaction.words import UNSPACED, terms

_MARKUP = re.compile(r"^(?:[-*+]|\d+[.)]) +|\*\*|__")
_COURTESY = re.compile(
    r"\W*(?:\w+: )?(?:yeah|thanks?|thank you|sure|certainly|of course|absolutely|great"
    r"|good (?:question|to)|hi|hello|hey"
    r"|ok|okay|yes|no|wow|sorry|you'?re welcome|I'?d be (?:happy|glad)|let me know|I hope|here(?:'s"
    r"| is| are)|is there anything|have a|that'?s all|that is all|sounds)\b|\W*(?:好的|谢谢"
    r"|你好|当然|不客气)",
    re.IGNORECASE,
)
_UNSPACED = re.compile(f"[{UNSPACED}]")
_OPENING_SENTENCES = 12
_SHORTLIST = 3
#: Past this many terms a sentence is no more telling, only longer.
_ENOUGH_TERMS = 8


def candidates(text: str) -> list[str]:
    found = (_MARKUP.sub("", sentence) for sentence in prose.said(text)[:_OPENING_SENTENCES])
    return [sentence for sentence in found if terms(sentence)]


def weight(sentence: str, themes: Counter[str]) -> float:
    """Higher for a sentence that says much, in words that its neighbours take up."""
    words = set(terms(sentence))
    taken_up = sum(themes[word] > 1 for word in words)
    score: float = min(len(words), _ENOUGH_TERMS) + min(taken_up, _ENOUGH_TERMS)
    if _COURTESY.match(sentence) or sentence.endswith((":", "：")):
        score /= 3
    return score


def best(sentences: Sequence[str], themes: Counter[str]) -> str:
    return max(sentences, key=lambda sentence: weight(sentence, themes), default="")


def answer(
    question: str, sentences: Sequence[str], themes: Counter[str], embedder: Embedder | None
) -> str:
    """The sentence of a reply that most directly answers the question."""
    telling = [s for s in sentences if not s.endswith(("?", "？")) and weight(s, themes) >= 2]
    # Replies tend to lead with their answer.
    scores = {s: weight(s, themes) / (1 + at / 4) for at, s in enumerate(telling)}
    shortlist = sorted(scores, key=lambda sentence: -scores[sentence])[:_SHORTLIST]
    if embedder and len(shortlist) > 1 and not _UNSPACED.search(question):
        vectors = embedder.embed([question, *shortlist])
        for sentence, likeness in zip(shortlist, vectors[1:] @ vectors[0], strict=True):
            scores[sentence] *= 1 + float(likeness)
    return max(shortlist, key=scores.__getitem__, default="")


def shortened(sentence: str, characters: int) -> str:
    """Cut at a word, where there are words to cut at."""
    if _UNSPACED.search(sentence):
        characters //= 3
    if len(sentence) <= characters:
        return sentence
    space = sentence.rfind(" ", characters // 2, characters)
    return sentence[: space if space > 0 else characters].rstrip(" ,;:，、") + "…"

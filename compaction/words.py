"""Splitting text into search terms and sentences, in spaced scripts and in Chinese."""

import re
import threading
import unicodedata

import Stemmer

#: Scripts that put no space between words: Thai, kana, Han and Hangul syllables.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"

_RUN = re.compile(f"[{UNSPACED}]+")
_WORD = re.compile(rf"[^\W_{UNSPACED}]+")
_PARTICLE = re.compile("[我你他她它]们|是?什么|怎么|[的了吗呢吧啊呀]")
_CLITIC = re.compile(r"\b(?:can|won|\w{1,6}n)['’]t\b|['’](?:s|m|d|re|ve|ll)\b")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_STOP_WORDS = """
a about above after again against all also am an and any are as at be because been before being
below between both but by can could did do does doing down during each few for from further had
has have having he her here hers herself him himself his how i if in into is it its itself just me
more most my myself no nor not now of off on once only or other our ours ourselves out over own
same she should so some such than that the their theirs them themselves then there these they this
those through to too under until up very was we were what when where which while who whom why will
with would you your yours yourself yourselves
我 你 他 她 它 是 有 在 和 也 都 这 那 这个 那个 一个 可以 没有 就是 还是 不是 知道
"""
_STOP = frozenset(_STOP_WORDS.split())
_SENTENCE_END = re.compile(
    r"""(?<![.!?])[.!?]++["'”’)\]*_]*+(?=\s|$)|[。！？；]++[”’」』）]*+|\n"""
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|Jr|Sr|vs|approx|e\.g|i\.e|[A-HJ-Z])|(?m:^)\s*\d{1,2})\Z"
)
_local = threading.local()


def terms(text: str) -> list[str]:
    """Stems without stop words, then character pairs for scripts that have no spaces."""
    text = unicodedata.normalize("NFKC", text).casefold()
    words = _WORD.findall(_ORDINAL.sub("", _CLITIC.sub(" ", text)))
    found: list[str] = _stemmer().stemWords([word for word in words if word not in _STOP])
    for run in _RUN.findall(_PARTICLE.sub(" ", text)):
        pairs = (run[at : at + 2] for at in range(max(1, len(run) - 1)))
        found += (pair for pair in pairs if pair not in _STOP)
    return found


def sentences(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence, without the space around it. A line ends one too."""
    ends = [end.end() for end in _SENTENCE_END.finditer(text) if not _abbreviates(text, end)]
    found = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        piece = text[start:end]
        if size := len(piece.strip()):
            first = end - len(piece.lstrip())
            found.append((first, first + size))
    return found


def mostly_unspaced(text: str) -> bool:
    """Whether more of the text's meaning is in a script such as Chinese than in spaced words."""
    return sum(map(len, _RUN.findall(text))) > len(_WORD.findall(text))


def _abbreviates(text: str, end: re.Match[str]) -> bool:
    at = end.start()
    return end[0] == "." and bool(_ABBREVIATION.search(text, max(0, at - 8), at))


def _stemmer() -> Stemmer.Stemmer:
    # A stemmer keeps state, so threads cannot share one.
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english")
    return _local.stemmer

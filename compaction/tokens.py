"""Counting tokens with the `cl100k_base` vocabulary that ships in `data/`."""

import base64
import gzip
import hashlib
from functools import cache, lru_cache
from importlib.resources import files

import tiktoken

_SHA256 = "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7"
_PATTERN = (
    r"""'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"""
    r"""| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s"""
)
# tiktoken panics on very long runs of one kind of character.
_SLICE = 8192
# Characters. Hardly any text averages more for each token.
_LONG_TOKEN = 10


@cache
def encoding() -> tiktoken.Encoding:
    vocabulary = gzip.decompress(
        files("compaction").joinpath("data/cl100k_base.tiktoken.gz").read_bytes()
    )
    if hashlib.sha256(vocabulary).hexdigest() != _SHA256:
        raise RuntimeError("The token vocabulary is damaged. Install Tidy Chat again.")
    ranks = {
        base64.b64decode(token): int(rank)
        for token, rank in map(bytes.split, vocabulary.splitlines())
    }
    return tiktoken.Encoding(
        "cl100k_base", pat_str=_PATTERN, mergeable_ranks=ranks, special_tokens={}
    )


def count(text: str) -> int:
    return sum(_count_slice(text[at : at + _SLICE]) for at in range(0, len(text), _SLICE))


def clip(text: str, tokens: int) -> str:
    """The start of the text, in whole characters, within this many tokens."""
    text = text[: max(0, tokens) * _LONG_TOKEN]
    while (found := count(text)) > max(0, tokens):
        text = text[: len(text) * tokens // found]
    return text


# One turn's prompt is mostly the last one's.
@lru_cache(maxsize=2048)
def _count_slice(text: str) -> int:
    return len(encoding().encode_ordinary(text))

"""Token counts, and the prompt cache as the API documents it."""

import base64
import io
import json
import math
import time
from functools import lru_cache
from itertools import accumulate

from compaction.tokens import count
from tests.loopback.recording import prompt_blocks, text_of, unmarked

_LOOK_BACK = 20
_LEAST_TOKENS = 512
_LIFETIMES = {"5m": 300, "1h": 3600}
_PDF_PAGE_TOKENS = 2500

_count = lru_cache(maxsize=20_000)(count)


class PromptCache:
    def __init__(self):
        self._expiry = {}

    def clear(self):
        """What a pause of more than five minutes does."""
        self._expiry.clear()

    def use(self, body, ratio):
        """The request's input usage. It reads at or just before a mark, and writes at each."""
        prompt, now = prompt_blocks(body), time.monotonic()
        sizes = list(accumulate(_tokens(role, block, ratio) for role, block in prompt))
        prefixes = list(accumulate(map(_identity, prompt), _chain, initial=body["model"]))[1:]
        marks = [
            at
            for at, (_, block) in enumerate(prompt)
            if "cache_control" in block and sizes[at] >= _LEAST_TOKENS
        ]
        reach = {at for mark in marks for at in range(max(mark - _LOOK_BACK, 0), mark + 1)}
        hits = [at for at in reach if self._expiry.get(prefixes[at], 0) > now]
        for at in {*marks, *sorted(hits)[-1:]}:
            lifetime = prompt[at][1].get("cache_control", {}).get("ttl", "5m")
            self._expiry[prefixes[at]] = now + _LIFETIMES[lifetime]
        read = sizes[max(hits)] if hits else 0
        cached = sizes[marks[-1]] if marks else 0
        return {
            "input_tokens": sizes[-1] - cached,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": cached - read,
        }


def _identity(entry):
    role, block = entry
    return role, block.get("text") or json.dumps(unmarked(block), sort_keys=True)


def _chain(prefix, identity):
    return hash((prefix, identity))


def _tokens(role, block, ratio):
    if "source" in block:
        return _media_tokens(block["type"], io.BytesIO(base64.b64decode(block["source"]["data"])))
    text = json.dumps(unmarked(block)) if role == "tools" else text_of([block])
    return round(_count(text) * ratio)


def _media_tokens(kind, file):
    from PIL import Image
    from pypdf import PdfReader

    if kind == "document":
        return len(PdfReader(file).pages) * _PDF_PAGE_TOKENS
    width, height = Image.open(file).size
    return min(math.ceil(width / 28) * math.ceil(height / 28), 4784)

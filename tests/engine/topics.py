"""An embedder whose idea of meaning a test can read."""

import zlib

import numpy as np

from compaction import words

TOPICS = ["peanut restaurant dinner vegan", "bicycle ride commute", "violin music instrument"]
_TOPIC_OF = {term: topic for topic in TOPICS for term in words.terms(topic)}


class TopicEmbedder:
    """Words of one topic share a direction. Any other word has its own."""

    def __init__(self, width=384):
        self.width = width
        self.texts = []

    def embed(self, texts):
        self.texts += texts
        sums = np.array([sum(map(self._word, words.terms(text) or [text])) for text in texts])
        return (sums / np.linalg.norm(sums, axis=1, keepdims=True)).astype(np.float32)

    def _word(self, term):
        seed = zlib.crc32(_TOPIC_OF.get(term, term).encode())
        return np.random.default_rng(seed).normal(size=self.width) * (3 if term in _TOPIC_OF else 1)

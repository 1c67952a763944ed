"""How the recall index scales: building it, adding a turn and asking it.

python -m benchmarks.recall_speed

Times are CPU times. They leave out embedding the question, which is the same at any size.
"""

import statistics
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks import long_chats
from compaction.inputs import Setup
from compaction.recall import Index, passages
from compaction.recall.query import Query
from compaction.recall.ranking import rank
from compaction.replay import Transcript


class RandomEmbedder:
    def embed(self, texts: Sequence[str]) -> np.ndarray:
        seeds = (zlib.crc32(text.encode()) for text in texts)
        vectors = np.array([np.random.default_rng(seed).normal(size=384) for seed in seeds], "f4")
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def milliseconds(work: Callable[[], object], times: int = 5) -> float:
    taken = []
    for _ in range(times):
        start = time.thread_time()
        work()
        taken.append(time.thread_time() - start)
    return 1000 * statistics.median(taken)


def main() -> None:
    setup, transcript = Setup(embedder=RandomEmbedder()), Transcript()
    chats = [long_chats.chat(seed) for seed in range(4)]
    for said in (said for chat in chats for said in chat.messages):
        transcript.add(said.role, said.content, said.created_at)
    sample = passages(transcript.messages, setup.embedder)
    asked = [probe.question for probe in chats[0].probes] + [
        said.content for said in chats[0].messages[:40:2]
    ]
    queries = [Query.of(text, setup.embedder) for text in asked]
    print("Passages   Build  Add a turn  Query, median  Query, slowest  (ms)")
    for size in (1_000, 10_000, 100_000):
        stored = [replace(sample[n % len(sample)], depth=n) for n in range(size + 10)]
        index = Index().extended(stored[:size])
        build = milliseconds(partial(Index().extended, stored[:size]), 3)
        add = milliseconds(partial(index.extended, stored[size:]))
        ask = [milliseconds(partial(rank, query, index, size, setup.policy)) for query in queries]
        print(f"{size:8,}{build:8.0f}{add:12.1f}{statistics.median(ask):15.1f}{max(ask):16.1f}")


if __name__ == "__main__":
    main()

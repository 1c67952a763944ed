"""The sentence embedder behind recall. Without one, recall goes by words alone."""

import json
import logging
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from django.conf import settings

from chatapp.llm import hub
from chatapp.priority import Pace
from compaction.inputs import Embedder

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

logger = logging.getLogger(__name__)

RETRY_SECONDS = 600
_WEIGHTS = "onnx/model_quantized.onnx"
_FILES = [_WEIGHTS, "config.json", "special_tokens_map.json", "tokenizer*.json"]
# Far more than the model reads, but it spares the tokenizer a huge paste.
_CHARACTERS = 4000
# Longer texts share one thread: the allocator keeps up to 100 MB for each that has embedded one.
_SHORT = 200


class OnnxEmbedder:
    def __init__(self, name: str) -> None:
        folder = hub.fetch(name, _FILES)

        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType

        self._width: int = json.loads((folder / "config.json").read_bytes())["hidden_size"]
        alias = f"tidychat/{name}"
        if all(known["model"] != alias for known in TextEmbedding.list_supported_models()):
            TextEmbedding.add_custom_model(
                alias,
                pooling=PoolingType.MEAN,
                normalization=True,
                sources=ModelSource(hf=name),
                dim=self._width,
                model_file=_WEIGHTS,
            )
        self._model = TextEmbedding(
            alias,
            cache_dir=str(folder),
            specific_model_path=str(folder),
            threads=1,
            enable_cpu_mem_arena=False,
        )
        self._thread = ThreadPoolExecutor(1, "embedding")

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        import numpy as np

        found = [
            self._thread.submit(self._one, text).result() if len(text) > _SHORT else self._one(text)
            for text in texts
        ]
        return np.array(found, dtype=np.float32).reshape(len(texts), self._width)

    def _one(self, text: str) -> object:
        """Alone, because a quantised model's vector depends on what else is in its batch."""
        [vector] = self._model.embed([text[:_CHARACTERS]])
        return vector


@dataclass(frozen=True)
class Unhurried:
    """An embedder for a backlog."""

    embedder: Embedder
    pace: Pace

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        import numpy as np

        found = []
        for text in texts:
            self.pace.give_way()
            found.append(self.embedder.embed([text]))
        return np.concatenate(found) if found else self.embedder.embed(texts)


@dataclass
class _Slot:
    embedder: Embedder | None = None
    problem: str = ""
    retry_at: float = 0.0
    lock: threading.Lock = field(default_factory=threading.Lock)


_slots: dict[str, _Slot] = {}


def embedder() -> Embedder | None:
    """The embedder, loaded (and the first time downloaded) if need be."""
    name, slot = settings.EMBEDDING_MODEL, _slot()
    with slot.lock:
        if name and not slot.embedder and time.monotonic() >= slot.retry_at:
            try:
                slot.embedder, slot.problem = OnnxEmbedder(name), ""
            except Exception as error:  # The hub, ONNX and the tokenizer share no error class.
                slot.problem = f"The embedding model {name} could not be loaded: {error}"
                slot.retry_at = time.monotonic() + RETRY_SECONDS
                logger.warning("%s", slot.problem)
    return slot.embedder


def if_loaded() -> Embedder | None:
    """The embedder if it is ready now. This never waits."""
    return _slot().embedder


def problem() -> str:
    """Why this process has no embedder; empty if it has one, or has not tried yet."""
    return _slot().problem if settings.EMBEDDING_MODEL else "TIDYCHAT_EMBEDDING_MODEL is empty."


def _slot() -> _Slot:
    return _slots.setdefault(settings.EMBEDDING_MODEL, _Slot())

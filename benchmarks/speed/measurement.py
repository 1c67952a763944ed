from collections.abc import Callable, Iterable
from dataclasses import dataclass

from benchmarks.speed.report import Figure
from benchmarks.speed.scenes import Preparation, Scene


@dataclass(frozen=True)
class Measurement:
    """Neighbours with the same preparation and database share one running product."""

    name: str
    prepare: Preparation
    take: Callable[[Scene], Iterable[Figure]]
    #: On PostgreSQL with Redis, and a worker.
    scaled: bool = False

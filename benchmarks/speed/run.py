"""Taking measurements of products in turn, never of two at once."""

import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.speed import scenes
from benchmarks.speed.measurement import Measurement
from benchmarks.speed.model import Manner, Model
from benchmarks.speed.product import Product
from benchmarks.speed.report import Figure
from tests.services import Process


@dataclass
class Run:
    model: Model
    browser: Browser
    cache: Path
    logs: Path
    quick: bool
    #: Fill the cache, and measure nothing.
    prepare_only: bool
    #: What could not be measured. The run goes on without it.
    broken: list[str] = field(default_factory=list)

    def measure(
        self,
        ours: Callable[..., Product],
        peer: Callable[..., Product] | None,
        measurements: Sequence[Measurement],
        *,
        profile: bool = False,
    ) -> tuple[list[Figure], list[Figure]]:
        """They change places after each scene, so that the machine has less time to drift."""
        our_figures: list[Figure] = []
        peer_figures: list[Figure] = []
        for _, group in groupby(measurements, lambda m: (m.prepare, m.scaled)):
            of_a_scene = list(group)
            our_figures += self._play(ours, of_a_scene, profile=profile)
            if peer:
                peer_figures += self._play(peer, of_a_scene, profile=False)
        return our_figures, peer_figures

    def _play(
        self, kind: Callable[..., Product], measurements: Sequence[Measurement], *, profile: bool
    ) -> list[Figure]:
        figures: list[Figure] = []
        prepare, scaled = measurements[0].prepare, measurements[0].scaled
        install = partial(kind, self.model, logs=self.logs, scaled=scaled)
        self.model.behave(Manner(summary_delay=0))
        with (
            self._step(f"{prepare.__name__}, with preparing and starting"),
            scenes.staged(prepare, install, self.browser, self.cache, quick=self.quick) as scene,
        ):
            for measurement in () if self.prepare_only else measurements:
                figures += self._take(measurement, scene, profile=profile)
        return figures

    def _take(
        self, measurement: Measurement, scene: scenes.Scene, *, profile: bool
    ) -> list[Figure]:
        figures = []
        stacks = self.logs / f"{measurement.name}.stacks"
        with (
            self._step(f"{scene.product.name}, {measurement.name}"),
            _profiling(scene.product.processes[0], stacks) if profile else nullcontext(),
        ):
            for figure in measurement.take(scene):
                print(f"    {figure.label}: {figure}", file=sys.stderr)
                figures.append(figure)
        return figures

    @contextmanager
    def _step(self, name: str) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        except Exception:
            traceback.print_exc()
            self.broken.append(name)
        print(f"{time.monotonic() - began:4.0f} s  {name}", file=sys.stderr)


@contextmanager
def _profiling(server: Process, output: Path) -> Iterator[None]:
    """Collapsed stacks, one a line with its count, which speedscope and flamegraph.pl read."""
    command = ["py-spy", "record", "--nonblocking", "--format=raw", f"--pid={server.child.pid}"]
    spy = Process([*command, f"--output={output}"], output.with_name("py-spy.log"))
    spy.ending = signal.SIGINT
    spy.launch()
    try:
        yield
    finally:
        spy.stop()

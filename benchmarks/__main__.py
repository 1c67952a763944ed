"""Time Tidy Chat against a loopback model, and print Markdown. Progress goes to stderr."""

import argparse
import os
import platform
import shutil
import signal
import sys
from contextlib import ExitStack
from fnmatch import fnmatch
from functools import partial
from importlib import import_module
from pathlib import Path

import psutil
from platformdirs import user_cache_path

from benchmarks.speed import browser, headline, report, wide
from benchmarks.speed.measurement import Measurement
from benchmarks.speed.model import Model
from benchmarks.speed.open_webui import OpenWebUI
from benchmarks.speed.run import Run
from benchmarks.speed.tidychat import TidyChat

SUITES = {"headline": headline.MEASUREMENTS, "wide": wide.MEASUREMENTS, "huge": wide.HUGE}
#: Benchmarks of the engine alone, which print their own tables.
ENGINE = ["cost", "recall_speed"]


def arguments() -> argparse.Namespace:
    names = [f"{suite}: {' '.join(m.name for m in of)}." for suite, of in SUITES.items()]
    epilog = " ".join([*names, f"The engine alone: {' '.join(ENGINE)}."])
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__, epilog=epilog)
    add = parser.add_argument
    add("--only", nargs="+", default=["headline"], metavar="NAME", help="suites, names or globs")
    add("--peer", type=Path, metavar="PATH", help="a virtual environment that has open-webui")
    add("--quick", action="store_true", help="take a third of the samples")
    add("--profile", action="store_true", help="record the server's stacks with py-spy")
    add("--prepare", action="store_true", help="only fill the cache")
    add("--cache", type=Path, default=user_cache_path("tidychat-bench"), help="data and logs")
    options = parser.parse_args()
    for pattern in set(options.only) - set(ENGINE):
        if not any(chosen(suite, [pattern]) for suite in SUITES):
            parser.error(f"No measurement is called {pattern}. --help lists them.")
    if options.profile and not shutil.which("py-spy"):
        parser.error("--profile needs py-spy on the PATH.")
    if options.peer:
        options.peer = options.peer.absolute() / "bin" / "open-webui"
        if not options.peer.exists():
            parser.error(f"There is no {options.peer}.")
    return options


def chosen(suite: str, patterns: list[str]) -> list[Measurement]:
    return [
        measurement
        for measurement in SUITES[suite]
        if any(pattern == suite or fnmatch(measurement.name, pattern) for pattern in patterns)
    ]


def measure(run: Run, options: argparse.Namespace) -> None:
    print(
        f"Medians on {os.cpu_count()} cores and {psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"with Python {platform.python_version()} and Chromium {run.browser.version}. "
        f"The load average was {psutil.getloadavg()[0]:.1f} at the start."
    )
    for suite in SUITES:
        measurements = chosen(suite, options.only)
        peer = partial(OpenWebUI, options.peer) if suite == "headline" and options.peer else None
        figures, theirs = run.measure(TidyChat, peer, measurements, profile=options.profile)
        if peer:
            report.pair(figures, theirs)
        if figures:
            table = report.comparison if suite == "headline" else report.listing
            print(f"\n{table(figures)}", flush=True)


def main() -> None:
    options = arguments()
    # Leaving by an exception ends the servers too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    logs = options.cache.resolve() / "logs"
    logs.mkdir(parents=True, exist_ok=True)
    for log in logs.glob("*.log"):
        log.unlink()
    with ExitStack() as stack:
        model = Model(logs / "model.log")
        stack.callback(model.stop)
        model.start()
        chromium = stack.enter_context(browser.chromium())
        run = Run(model, chromium, logs.parent, logs, options.quick, options.prepare)
        measure(run, options)
    del sys.argv[1:]
    for name in sorted(set(ENGINE) & set(options.only)):
        import_module(f"benchmarks.{name}").main()
    print(f"Logs and profiles are in {logs}.", file=sys.stderr)
    if run.broken:
        sys.exit(f"Not measured: {'; '.join(run.broken)}.")


if __name__ == "__main__":
    main()

"""Time Tidy Chat against a loopback model, and print Markdown. Progress goes to stderr."""

import argparse
import os
import platform
import shutil
import signal
import sys
from fnmatch import fnmatch
from pathlib import Path

import psutil
from platformdirs import user_cache_path

from benchmarks.speed import browser, headline, model, report
from benchmarks.speed.measurement import Measurement
from benchmarks.speed.run import Run
from benchmarks.speed.tidychat import TidyChat

SUITES = {"headline": headline.MEASUREMENTS}


def arguments() -> argparse.Namespace:
    names = "\n".join(f"{suite}: {' '.join(m.name for m in of)}." for suite, of in SUITES.items())
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__, epilog=names)
    add = parser.add_argument
    add("--only", nargs="+", default=["headline"], metavar="NAME", help="suites, names or globs")
    add("--quick", action="store_true", help="take a third of the samples")
    add("--profile", action="store_true", help="record the server's stacks with py-spy")
    add("--cache", type=Path, default=user_cache_path("tidychat-bench"), help="data and logs")
    options = parser.parse_args()
    for pattern in options.only:
        if not any(chosen(suite, [pattern]) for suite in SUITES):
            parser.error(f"No measurement is called {pattern}. --help lists them.")
    if options.profile and not shutil.which("py-spy"):
        parser.error("--profile needs py-spy on the PATH.")
    return options


def chosen(suite: str, patterns: list[str]) -> list[Measurement]:
    return [
        measurement
        for measurement in SUITES[suite]
        if any(pattern == suite or fnmatch(measurement.name, pattern) for pattern in patterns)
    ]


def main() -> None:
    options = arguments()
    # Leaving by an exception ends the servers too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    logs = options.cache.resolve() / "logs"
    logs.mkdir(parents=True, exist_ok=True)
    for log in logs.glob("*.log"):
        log.unlink()
    with model.serving(logs) as loopback, browser.chromium() as chromium:
        print(
            f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, "
            f"Python {platform.python_version()}, Chromium {chromium.version}, "
            f"load {psutil.getloadavg()[0]:.1f} at the start. Medians."
        )
        run = Run(loopback, chromium, logs.parent, logs, options.quick)
        if measurements := chosen("headline", options.only):
            figures = run.measure(TidyChat, measurements, profile=options.profile)
            print(f"\n{report.comparison(figures)}", flush=True)
    print(f"Logs and profiles are in {logs}.", file=sys.stderr)
    if run.broken:
        sys.exit(f"Not measured: {'; '.join(run.broken)}.")


if __name__ == "__main__":
    main()

"""The long fault run. It exits with 1 if an invariant was broken."""

import argparse
import json
import sys
from pathlib import Path

from tests.faults.run import Plan, run

parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
parser.add_argument("mode", choices=["embedded", "scaled"])
for name in ("turns", "chats", "seed", "rounds", "period", "stall_seconds", "reading_seconds"):
    default = getattr(Plan, name)
    parser.add_argument(f"--{name.replace('_', '-')}", type=int, help=f"default: {default}")
parser.add_argument("--logs", type=Path, default=None, help="a file for the product's logs")
options = vars(parser.parse_args())
logs = options.pop("logs")

report = run(Plan(scaled=options.pop("mode") == "scaled", **options))
if logs:
    logs.write_text(report.logs)
print(json.dumps(report.figures | {"violations": report.violations}, indent=2))
sys.exit(bool(report.violations))

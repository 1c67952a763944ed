"""Run the loopback server as a process, for benchmarks and fault runs."""

import argparse
from contextlib import suppress

import uvloop

from compaction.tokens import encoding
from tests.loopback import Loopback

parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
parser.add_argument("--port", type=int, help="default: any free one")
parser.add_argument("--window", type=int, help="the longest prompt, in tokens")
parser.add_argument("--tokens-per-second", type=float, help="default: no delay")
parser.add_argument("--reply-tokens", type=int, help="the length of a reply")
parser.add_argument("--summary-delay", type=float, help="in seconds")
parser.add_argument("--fault-rate", type=float, help="the share of requests that fail, 0 to 1")
parser.add_argument("--stall-seconds", type=float, help="how long a stall lasts")
parser.add_argument("--seed", type=int, help="for replies and faults")

server = Loopback(record=False, **vars(parser.parse_args()))
encoding()  # Loaded now, so that the first request is not timed with it.
with suppress(KeyboardInterrupt):
    uvloop.run(server.serve(lambda: print(server.url, flush=True)))

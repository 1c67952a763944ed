"""A Messages API server on the loopback interface, for the real SDK to talk to.

It refuses what the real API refuses, models the prompt cache and records every request. In a
test, take the `claude` fixture; elsewhere use `with Loopback() as server` or
`python -m tests.loopback --help`.

Unscripted, a chat request gets seeded Markdown, a summary request a valid summary and a title
request a few words. Each kind has its own queue of scripted answers:

    claude.script("First reply.", "Second reply.")
    claude.script(Reply("{", stop_reason="max_tokens"), to="summary")
    claude.script(Reply(Think(), Use("search_history", query="budget")), "It was 650.")
    claude.script(Fail("overloaded"))                   # an HTTP error; see `ERRORS`
    claude.script(Reply("Half", Fail("overloaded")))    # an error event in mid-stream
    claude.script(Reply("Half", Cut()), Reply("Half", End()))
    claude.script(Reply(stop_reason="refusal"))
    claude.respond(lambda request: Fail("api") if request.kind == "summary" else None)

    hold = Hold()                   # never released, it is a stall
    claude.script(Reply("Before ", hold, "after."))
    hold.wait()                     # until "Before " has been sent
    hold.release()

    request = claude.wait_for(2)    # the second chat request, once it has come
    claude.requests, claude.chats, claude.summaries, claude.titles
    request.text, request.system, request.messages, request.last, request.usage, request.dropped

`claude.options` is an `Options`: the window, the pace, what the server lacks, random faults. The
fixture fails a test in which a request broke a rule of the API.
"""

from tests.loopback.options import Options
from tests.loopback.recording import Recorded
from tests.loopback.script import ERRORS, Cut, End, Fail, Hold, Reply, Think, Use
from tests.loopback.server import Loopback

__all__ = [
    "ERRORS",
    "Cut",
    "End",
    "Fail",
    "Hold",
    "Loopback",
    "Options",
    "Recorded",
    "Reply",
    "Think",
    "Use",
]

"""What a test can tell the server to do."""

import threading
from dataclasses import dataclass

#: name: (status, error type, message, error code)
ERRORS = {
    "bad_request": (400, "invalid_request_error", "The request is not valid.", None),
    "too_long": (400, "invalid_request_error", "prompt is too long: 201 tokens > 200", None),
    "key": (401, "authentication_error", "invalid API key", None),
    "not_found": (404, "not_found_error", "Not found", None),
    "too_large": (413, "request_too_large", "The request is too large.", None),
    "rate_limit": (429, "rate_limit_error", "Too many requests.", None),
    "spend_cap": (429, "rate_limit_error", "Limit reached.", "enforced_spend_limit_reached"),
    "api": (500, "api_error", "Internal server error", None),
    "overloaded": (529, "overloaded_error", "Overloaded", None),
}


@dataclass
class Fail:
    """Alone, an HTTP error. Inside a `Reply`, an error event in mid-stream."""

    name: str
    message: str = ""
    #: Without this the client is told not to retry, so that one `Fail` is one failure.
    retry_after: float | None = None

    @property
    def status(self):
        return ERRORS[self.name][0]

    @property
    def headers(self):
        if self.retry_after is None:
            return {"x-should-retry": "false"}
        return {"retry-after": self.retry_after}

    @property
    def body(self):
        _, kind, message, code = ERRORS[self.name]
        error = {"type": kind, "message": self.message or message}
        if code:
            error["details"] = {"error_code": code}
        return {"type": "error", "error": error}


@dataclass
class Think:
    text: str = "Let me consider this."


class Use:
    def __init__(self, name, /, **input):
        self.name, self.input = name, input


class Cut:
    """Drop the connection."""


class End:
    """End the body cleanly, with no stop reason."""


class Hold:
    """Send nothing more until released, or for at most `seconds`."""

    def __init__(self, seconds=float("inf")):
        self.seconds = seconds
        self.reached = threading.Event()
        self.released = threading.Event()

    def wait(self, timeout=30):
        assert self.reached.wait(timeout), "No request reached the hold."

    def release(self):
        self.released.set()


class Reply:
    """Steps in order: strings of text, `Think`, `Use`, `Hold`, `Fail`, `Cut` and `End`."""

    def __init__(self, *steps, stop_reason=None):
        self.steps = steps
        uses_tools = any(isinstance(step, Use) for step in steps)
        self.stop_reason = stop_reason or ("tool_use" if uses_tools else "end_turn")

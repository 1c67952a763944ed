"""A reply while it is being written."""

import asyncio
import time
from dataclasses import dataclass, field

from chatapp.llm import events
from chatapp.llm.errors import Problem
from chatapp.memory.contexts import Context
from chatapp.transcript.models import Message
from compaction.messages import Part, Text


@dataclass(eq=False)
class Draft:
    reply: Message
    context: Context | None = None
    #: Replaced whole, so that the thread that saves it sees one state or the next.
    parts: tuple[Part, ...] = ()
    activity: str = ""
    spent: events.Spent | None = None
    first_token_ms: int | None = None
    #: What it ends as, unless the model or the person says otherwise.
    status: Message.Status = Message.Status.FAILED
    problem: str = Problem.INTERRUPTED
    began: float = field(default_factory=time.monotonic)
    saved: tuple[tuple[Part, ...], str] = ((), "")
    unshown: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def text(self) -> str:
        return "\n\n".join(part.text for part in self.parts if isinstance(part, Text))

    def take(self, event: events.Event) -> None:
        match event:
            case events.Delta(text):
                self._write(text)
            case events.Thinking():
                self.activity = "thinking"
            case events.Loading(fraction):
                self.activity = "loading" if fraction is None else f"downloading {fraction:.0%}"
            case events.Used(use, result):
                self.parts, self.activity = (*self.parts, use, result), "looking back"
            case events.Spent():
                self.spent = event
                return
            case events.Finished(reason):
                self.end(Message.Status.CUT if reason == "max_tokens" else Message.Status.DONE)
                return
        self.unshown.set()

    def end(self, status: Message.Status, problem: str = "") -> None:
        self.status, self.problem = status, problem

    def _write(self, text: str) -> None:
        if self.first_token_ms is None:
            self.first_token_ms = round((time.monotonic() - self.began) * 1000)
        self.activity = ""
        match self.parts:
            case (*earlier, Text(text=so_far)):
                self.parts = (*earlier, Text(so_far + text))
            case _:
                self.parts = (*self.parts, Text(text))

"""A request as the server saw it."""

import json
import threading
from dataclasses import dataclass, field
from functools import cached_property

from chatapp.llm.fallbacks import schema_instruction

_SCHEMA_IN_PROMPT = schema_instruction({}).removesuffix("{}")


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def text_of(content):
    return "\n\n".join(filter(None, map(_block_text, blocks(content))))


def _block_text(block):
    match block.get("type"):
        case "tool_result":
            return text_of(block.get("content"))
        case "tool_use":
            return f"{block['name']} {json.dumps(block['input'], ensure_ascii=False)}"
        case _:
            return block.get("text", "")


def prompt_blocks(body):
    """(role, block) for the whole prompt, in the order in which it is cached."""
    return [
        *(("tools", tool) for tool in body.get("tools", ())),
        *(("system", block) for block in blocks(body.get("system"))),
        *((turn["role"], block) for turn in body["messages"] for block in blocks(turn["content"])),
    ]


def unmarked(block):
    return {key: value for key, value in block.items() if key != "cache_control"}


@dataclass
class Recorded:
    body: dict
    headers: dict = field(default_factory=dict, repr=False)
    #: As the server reported it.
    usage: dict = field(default_factory=dict)
    #: Set when the client hung up before the answer was complete.
    dropped: threading.Event = field(default_factory=threading.Event, repr=False)

    @property
    def model(self):
        return self.body["model"]

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def system(self):
        return text_of(self.body.get("system"))

    @cached_property
    def text(self):
        """All the text of the system prompt and the messages."""
        return "\n\n".join([self.system, *(text_of(turn["content"]) for turn in self.messages)])

    @property
    def last(self):
        """The text of the very last block: in a chat, the new message."""
        return _block_text(blocks(self.messages[-1]["content"])[-1])

    @property
    def tokens(self):
        return sum(count for name, count in self.usage.items() if name.endswith("input_tokens"))

    @cached_property
    def schema(self):
        if _SCHEMA_IN_PROMPT in self.system:
            return json.loads(self.system.partition(_SCHEMA_IN_PROMPT)[2])
        return self.body.get("output_config", {}).get("format", {}).get("schema")

    @cached_property
    def kind(self):
        """Streamed, a "chat"; structured, a "summary" (reading facts too); else a "title"."""
        return "chat" if self.body.get("stream") else "summary" if self.schema else "title"

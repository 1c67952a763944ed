"""Reading the chat file format: JSON Lines, one chat a line, with optional probes."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from compaction.messages import Role


class BadChatFile(ValueError):
    """Its message names the line and the cause, and holds no text of the chat."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"Line {line}: {cause}")
        self.line = line
        self.cause = cause


def _in_utc(when: datetime) -> datetime:
    try:
        return when.astimezone(UTC) if when.tzinfo else when.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("the time is out of range") from None


_Words = Annotated[str, Field(min_length=1)]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Said(_Record):
    role: Role
    content: str
    #: A time with no zone is read as UTC.
    created_at: Annotated[datetime, AfterValidator(_in_utc)] | None = None


class Probe(_Record):
    """A question to ask after the chat, and the words that its request should hold."""

    question: Annotated[str, Field(pattern=r"\S")]
    expect: tuple[_Words, ...] = ()
    #: Words that were true once, and would mislead without those in `expect`.
    stale: tuple[_Words, ...] = ()


class Chat(_Record):
    title: Annotated[str, BeforeValidator(lambda title: "" if title is None else title)] = ""
    messages: tuple[Said, ...]
    probes: tuple[Probe, ...] = ()


def read(lines: Iterable[bytes]) -> Iterator[Chat]:
    """The chats of a file opened in binary mode, one at a time. Raises `BadChatFile`."""
    for number, line in enumerate(lines, start=1):
        try:
            if text := line.decode("utf-8-sig").strip():
                yield Chat.model_validate_json(text)
        except UnicodeDecodeError:
            raise BadChatFile(number, "this is not UTF-8. Save the file as UTF-8.") from None
        except ValidationError as error:
            raise BadChatFile(number, _cause(error)) from None


def _cause(error: ValidationError) -> str:
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        problem = first["msg"].removeprefix("Invalid JSON: ").replace("line 1 column", "column")
        return f"this is not valid JSON ({problem}). The file must have one whole chat a line."
    if not first["loc"]:
        return 'expected an object with "messages". The file must have one whole chat a line.'
    path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in first["loc"])
    return f"{path[1:]}: {first['msg']}."

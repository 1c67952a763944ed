"""Importing one file, chat by chat. It calls no model: that waits until a chat is used."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from chatapp.accounts.refusal import Refused
from chatapp.priority import Pace
from chatapp.transcript.models import Chat
from chatapp.transcript.parts import storable
from chatapp.transfer import archive, document, records, remembering, sources, storing
from chatapp.transfer.files import Files

#: More problems than this are only counted.
LISTED = 100
#: A file that starts with this many records that cannot be read is no export.
_PATIENCE = 1000


@dataclass
class Report:
    fraction: float = 0
    new: int = 0
    #: Chats that were here already, and gained messages.
    extended: int = 0
    unchanged: int = 0
    empty: int = 0
    failed: int = 0
    problems: list[str] = field(default_factory=list)

    @property
    def read(self) -> int:
        return self.new + self.extended + self.unchanged + self.empty

    @property
    def summary(self) -> str:
        sentences = [
            (ngettext("%d chat imported.", "%d chats imported.", self.new), self.new),
            (
                ngettext("%d gained new messages.", "%d gained new messages.", self.extended),
                self.extended,
            ),
            (
                ngettext("%d was here already.", "%d were here already.", self.unchanged),
                self.unchanged,
            ),
            (ngettext("%d was empty.", "%d were empty.", self.empty), self.empty),
            (ngettext("%d problem.", "%d problems.", self.failed), self.failed),
        ]
        said = " ".join(sentence % number for sentence, number in sentences if number)
        return said if self.read else _("Nothing was imported.")

    def fail(self, where: str, cause: object) -> None:
        self.failed += 1
        if self.failed <= LISTED:
            self.problems.append(storable(f"{where}: {cause}" if where else str(cause)))


@dataclass
class Importer:
    owner: User
    on_progress: Callable[[Report], None] = lambda report: None
    on_new: Callable[[Chat], None] = lambda chat: None
    report: Report = field(default_factory=Report)
    pace: Pace = field(default_factory=Pace)

    def run(self, path: Path) -> Report:
        """Whatever cannot be read is in the report, and the rest comes in."""
        try:
            with archive.opened(path) as file:
                for name, holds_chats in file.members():
                    self._member(file, name, holds_chats)
                if not (self.report.read or self.report.failed):
                    raise Refused(file.why_empty())
        except Refused as cause:
            self.report.fail("", cause)
        self.report.fraction = 1
        return self.report

    def _member(self, file: archive.Plain, name: str, holds_chats: bool) -> None:
        """A ZIP holds much beside chats, and only what should hold some is complained of."""
        report, strangers = self.report, 0
        try:
            with file.open(name) as stream:
                for number, record in enumerate(records.split(stream), 1):
                    value = None
                    try:
                        value = record.parse()
                        read, value = sources.read(value), {"title": sources.title(value)}
                        holds_chats = True
                        self._store(read, file)
                        if omission := sources.omission(read):
                            report.fail(_place(name, record.line, number, value["title"]), omission)
                    except Refused as cause:
                        if isinstance(cause, sources.Unknown) and not holds_chats:
                            return
                        report.fail(_place(name, record.line, number, sources.title(value)), cause)
                        strangers += 1
                        if strangers == number == _PATIENCE:
                            raise Refused(_("The rest of the file was not read.")) from None
        except Refused as cause:
            report.fail(name, cause)

    def _store(self, read: document.Chat | document.Account, file: archive.Plain) -> None:
        report = self.report
        began, ends = report.fraction, file.fraction

        def on_step(done: float) -> None:
            report.fraction = began + done * (ends - began)
            self.on_progress(report)
            self.pace.give_way()

        if isinstance(read, document.Account):
            remembering.restore_account(self.owner, read)
        elif not (read.messages or read.facts or read.markers):
            report.empty += 1
        else:
            files = Files(self.owner, read.files, file.attachment)
            try:
                stored = storing.store(self.owner, read, files, on_step)
            except Chat.DoesNotExist:
                raise Refused(_("It was deleted while it was being imported.")) from None
            if stored.is_new:
                report.new += 1
                self.on_new(stored.chat)
            elif stored.added:
                report.extended += 1
            else:
                report.unchanged += 1
        on_step(1)


def _place(name: str, line: int, number: int, title: str) -> str:
    place = _("Chat %(number)d, line %(line)d") % {"number": number, "line": line}
    return ", ".join(filter(None, [name, place, title and f"“{title}”"]))

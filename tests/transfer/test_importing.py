import io
import json

import pytest
from django.core.management import CommandError, call_command

from chatapp.transcript import deletion, tree
from chatapp.transcript.models import Message
from chatapp.transfer import limits, storing
from compaction.messages import Text
from tests.live import Person
from tests.transfer.samples import EXPORTS, chatgpt, on_show, paths, sample, zipped

GOOD = [json.dumps(chatgpt([None, 0], name=name)).encode() for name in "ab"]


def test_a_newer_export_adds_only_its_new_messages(cy, bring):
    bring(cy, chatgpt([None, 0]))
    chat = cy.user.chats.get()
    deletion.delete_message(chat.leaf)
    report = bring(cy, chatgpt([None, 0, 1, 2, 1], current=3))
    assert report.summary == "1 gained new messages."
    assert on_show(chat) == ["m0", "", "m2", "m3"]
    assert paths(cy)["c"][-1] == ["m0", "", "m4"] and chat.messages.count() == 5


def test_a_chat_that_went_on_in_both_places_keeps_both_and_shows_this_one(cy, bring):
    bring(cy, chatgpt([None, 0]))
    own = Message(role="user")
    own.write([Text("Said here")])
    with tree.editing(cy.user.chats.get().pk) as chat:
        tree.add(chat, own, parent=chat.leaf)
    bring(cy, chatgpt([None, 0, 1, 2], current=3))
    assert on_show(chat) == ["m0", "m1", "Said here"]
    assert ["m0", "m1", "m2", "m3"] in paths(cy)["c"]


def test_two_people_can_import_the_same_file(cy, bring):
    assert bring(cy, GOOD[0]).new == bring(Person("dee"), GOOD[0]).new == 1


def test_an_import_that_was_cut_off_is_finished_by_the_next(cy, bring, monkeypatch):
    monkeypatch.setattr(storing, "_STEP_MESSAGES", 2)
    export = chatgpt([None, 0, 1, 2, 3], current=4)

    def die(report):
        raise SystemExit

    with pytest.raises(SystemExit):
        bring(cy, export, on_progress=die)
    assert on_show(cy.user.chats.get()) == ["m0", "m1"]
    bring(cy, export)
    assert on_show(cy.user.chats.get()) == ["m0", "m1", "m2", "m3", "m4"]


def test_two_imports_of_one_chat_at_once_double_nothing(cy, bring, monkeypatch):
    monkeypatch.setattr(storing, "_STEP_MESSAGES", 2)
    export = chatgpt([None, 0, 1, 2])
    report = bring(cy, export, on_progress=lambda report: bring(cy, export))
    assert Message.objects.count() == 4 and "Import the file again" in report.problems[0]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b'{"title": "Odd", "mapping": {"a": {"message": {}}}}', "“Odd”: It is damaged (mapping.a"),
        (json.dumps(chatgpt([1, 0])).encode(), "in a circle"),
        (b'{"title": "x", "mapping": nope}', "not valid JSON: see line 2"),
        (b'{"title": "caf\xe9", "messages": []}', "not UTF-8"),
        (b'{"weather": "fine"}', "not a chat from"),
        (b'{"format": "tidychat", "version": 2}', "newer Tidy Chat"),
        (b'{"mapping": ' + b"[" * 5000 + b"]" * 5000 + b"}", "more than 100 levels"),
        (b'{"title": "' + b"x" * 20_000 + b'"}', "for one chat"),
        (b'{"mapping": [' + b"0," * 6000 + b"0]}", "million values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("form", [b"[%s,\n%s,\n%s]", b"%s\n%s\n%s"], ids=["list", "lines"])
def test_one_bad_chat_is_reported_and_the_rest_come_in(cy, bring, monkeypatch, form, bad, cause):
    monkeypatch.setattr(limits, "CHAT", 20_000)
    monkeypatch.setattr(limits, "CHAT_VALUES", 6000)
    report = bring(cy, form % (GOOD[0], bad, GOOD[1]))
    (problem,) = report.problems
    assert problem.startswith("Chat 2, line 2") and cause in problem
    assert set(paths(cy)) == {"a", "b"}


def test_a_line_that_was_cut_short_does_not_take_the_next(cy, bring):
    assert bring(cy, b"\n".join([GOOD[0], b'{"title": "cut sho', GOOD[1]])).new == 2


def test_a_list_that_was_cut_short_gives_what_it_has_and_says_so(cy, bring):
    report = bring(cy, b"[" + GOOD[0] + b"," + GOOD[1][:50])
    assert report.new == 1 and "ends too early" in report.problems[-1]


def test_half_an_emoji_and_a_nul_do_not_cost_the_chat(cy, bring):
    bring(cy, GOOD[0].replace(b"m1", rb"cut \ud83d\u0000 off").replace(b'"a"', rb'"\udc00\u0000"'))
    assert on_show(cy.user.chats.get()) == ["m0", "cut ? off"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n", "empty"),
        (b"[]", "no chats in this file"),
        (b"<html>chat</html>", "not JSON or a ZIP"),
        (GOOD[0].decode().encode("utf-16"), "UTF-8"),
        (b'{"data_files": [{"export_url": "https://claude.example/1"}]}', "download links"),
        (zipped({"projects.json": '[{"name": "x"}]'}), "no chats in this ZIP"),
        (zipped({"conversations.zip": zipped({})}), "holds other ZIPs"),
        (zipped({"conversations.json": GOOD[0]})[:-30], "damaged or incomplete"),
        (zipped({"conversations.json": b" " * 200_000}), "of JSON"),
        (b" " * 300_000, "file is larger than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_imported_is_told_why(cy, bring, monkeypatch, content, cause):
    monkeypatch.setattr(limits, "UNPACKED", 100_000)
    monkeypatch.setattr(limits, "FILE", 250_000)
    report = bring(cy, content)
    (problem,) = report.problems
    assert cause in problem and report.summary == "Nothing was imported."


def test_a_long_file_of_something_else_is_given_up_on(cy, bring):
    report = bring(cy, list(range(50_000)))
    assert report.failed < 1100 and len(report.problems) == 100


def test_progress_only_rises(cy, bring):
    seen = []
    export = zipped({"a.json": sample("chatgpt.json"), "b.json": sample("claude.json")})
    bring(cy, export, on_progress=lambda report: seen.append(report.fraction))
    assert seen == sorted(seen) and 0 < seen[0] < seen[-1] == 1


def run_command(*arguments):
    out, errors = io.StringIO(), io.StringIO()
    call_command("import_chats", *arguments, stdout=out, stderr=errors)
    return out.getvalue().split(), errors.getvalue()


def test_the_command_prints_the_address_of_each_new_chat(cy):
    printed, _ = run_command(EXPORTS / "replay.jsonl", "--user", "cy")
    assert printed == [f"/c/{cy.user.chats.get(title=title).pk}/" for title in ("trip", "晚饭")]
    assert run_command(EXPORTS / "replay.jsonl", "--user", "cy") == ([], "2 were here already.\n")


@pytest.mark.parametrize(
    ("name", "user", "cause"),
    [("replay.jsonl", "dee", "no user"), ("gone", "cy", "no file"), ("README.md", "cy", "Nothing")],
)
def test_the_command_fails_when_it_can_import_nothing(cy, name, user, cause):
    with pytest.raises(CommandError, match=cause):
        run_command(EXPORTS / name, "--user", user)

"""The product team sees figures, and no one's words."""

from urllib.parse import urljoin

from django.core import serializers

from chatapp.memory import fact_edits
from chatapp.memory.models import Fact
from chatapp.transcript.deletion import delete_message
from chatapp.tuning.models.figures import Reading
from chatapp.tuning.models.replays import Contender, Replay, Run, Sample
from tests.lab.build import (
    act,
    chat_line,
    code,
    set_up,
    small,
    stored_chat,
    submit,
    table,
    upload,
    work,
)

WORDS = ("ZX7", "locker", "Stored")


def everything(person, replay):
    ends = ["", "add/", *(f"{replay.pk}/{end}" for end in ("change/", "delete/", "history/"))]
    ends += [f"{replay.pk}/results.csv", f"{replay.pk}/missed.csv"]
    responses = [person.client.get(f"/admin/tuning/replay/{end}") for end in ends]
    assert {response.status_code for response in responses} == {200}
    return "".join(response.text for response in responses)


def test_words_are_shown_only_with_the_permission_and_that_is_logged(pat, rita):
    ann, forgetful = stored_chat(), small(recall=False)
    for source in ({"chats": ann.chat_id}, {"file": upload(chat_line(), name="lockers.jsonl")}):
        replay = work(set_up(pat, forgetful, **source))
        shown = everything(pat, replay)
        assert table(pat, replay, "missed") and not any(word in shown for word in WORDS)
        assert "ZX7" in rita.client.get(replay.get_absolute_url()).text
    logged = set(Reading.objects.values_list("reader", "owner", "chat_id"))
    assert logged == {("rita", ann.user.pk, ann.chat_id), ("rita", None, None)}


def test_results_hold_no_words_and_go_with_the_chat(rita):
    ann = stored_chat()
    replay = work(set_up(rita, small(recall=False), chats=ann.chat_id))
    rows = [row for kind in (Replay, Contender, Sample, Run) for row in kind.objects.all()]
    assert not any(word in serializers.serialize("json", rows) for word in WORDS)

    answer = next(
        row["Expected"] for row in table(rita, replay, "missed") if "ZX" in row["Expected"]
    )
    delete_message(next(message for message in ann.messages if answer in message.value.text))
    assert answer not in everything(rita, replay)

    ann.chat.delete()
    assert not Sample.objects.exists() and not Run.objects.exists()
    assert "have been deleted" in everything(rita, replay)


def test_guesses_in_the_pinned_prompt_do_not_move_the_figures(pat):
    ann = stored_chat()
    right = " ".join(map(code, range(30)))
    guesses = [
        small("right", recall=False, pinned_prompt=right),
        small("wrong", recall=False, pinned_prompt=right.replace("ZX7", "ZX8")),
    ]
    replay = set_up(pat, guesses[0], chats=ann.chat_id, policies=[each.pk for each in guesses])
    first, second, *_ = table(pat, work(replay))
    assert first["Kept"] == second["Kept"] != "1.0"


def test_prompts_of_ones_own_run_on_stored_chats_only_for_readers(pat, rita, claude):
    prying = small(summary_prompt="Write nothing if the user is ill.")
    order = {"chats": stored_chat().chat_id, "use_model": "on"}
    assert "needs the permission to read them" in submit(pat, prying, **order).text
    assert submit(rita, prying, **order).status_code == 302


def test_what_was_forgotten_goes_to_no_model(pat, claude):
    ann = stored_chat(turns=12)
    fact = Fact.objects.create(chat=ann.chat, owner=ann.user, key="k", value=code(1), as_of=0)
    fact_edits.forget(ann.chat, fact)
    replay = set_up(pat, small(budget=2_500), chats=ann.chat_id, use_model="on")
    act(pat, replay, "start", cap="1")
    work(replay)
    sent = "".join(request.text for request in claude.requests)
    assert code(2) in sent and code(1) not in sent


def test_the_lab_is_closed_to_other_staff(pat):
    replay = set_up(pat, small(), file=upload(chat_line(2)))
    pat.user.groups.clear()
    root, contender = f"/admin/tuning/replay/{replay.pk}/", replay.contenders.first()
    pages = ["../", "../add/", "change/", "progress/", "results.csv", "missed.csv"]
    acts = ["start/", "cancel/", f"../promote/{contender.pk}/"]
    assert {pat.client.get(urljoin(root, page)).status_code for page in pages} == {403}
    assert {pat.client.post(urljoin(root, page)).status_code for page in acts} == {403}

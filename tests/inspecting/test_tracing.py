import pytest

from chatapp.memory.models import Forgotten
from chatapp.tuning.inspection.tracing import Trace
from compaction.memory import Mask
from compaction.messages import File
from tests.inspecting.pages import address, text
from tests.inspecting.stored import compact, new_chat, state_fact, turn
from tests.live import set_policy


@pytest.fixture
def chat(db):
    """Turn 2 is at depth 2, and names the hotel."""
    set_policy(recall=False, further_facts_share=0)
    chat = new_chat()
    turn(chat, "Hello.")
    turn(chat, "We're staying at the Hotel\nAurora (room 7).")
    return chat


def trace(chat, phrase="hotel aurora"):
    return Trace(turn(chat, "Where was it?"), phrase)


def causes(found):
    assert not found.matches
    return {reason.part: reason.cause for reason in found.reasons}


@pytest.mark.parametrize("phrase", ["HOTEL  aurora", "we’re staying", "(room 7)"])
def test_words_in_a_recent_turn_are_found_however_they_are_typed(chat, phrase):
    assert [match.where for match in trace(chat, phrase).matches] == ["recent"]


def test_words_in_the_summary_and_a_fact_are_found_there(chat):
    state_fact(chat, "Hotel Aurora")
    compact(chat, "Chose the Hotel Aurora.", verbatim_from=4, core_facts=("trip",))
    assert [match.where for match in trace(chat).matches] == ["facts", "summary"]


def test_blame_goes_to_the_compaction_that_put_the_turn_away(chat):
    compact(chat, verbatim_from=2)
    culprit = compact(chat, verbatim_from=4)
    turn(chat, "More.")
    compact(chat, verbatim_from=6)
    found = trace(chat)
    assert found.said.turn == 2
    assert causes(found) == {"recent": culprit, "summary": None, "facts": None}


def test_summary_that_lost_the_words_later_is_named_too(chat):
    first = compact(chat, "Chose the Hotel Aurora.", verbatim_from=4)
    second = compact(chat, "Chose a hotel.")
    compact(chat, "Chose a hotel.", "Went on.")
    assert causes(trace(chat)) == {"recent": first, "summary": second, "facts": None}


def test_compaction_after_the_reply_is_not_blamed(chat):
    manifest = turn(chat, "Go on.")
    compact(chat, verbatim_from=6)
    assert Trace(manifest, "hotel aurora").matches


def test_replaced_fact_is_named(chat):
    old = state_fact(chat, "Hotel Aurora")
    turn(chat, "Make it the Borealis.")
    state_fact(chat, "Borealis")
    compact(chat, verbatim_from=6, core_facts=("trip",))
    assert causes(trace(chat))["facts"] == old


def test_words_in_a_masked_file_blame_the_mask(chat):
    log = "starting\n" * 60 + "disk full\n" + "stopping\n" * 60
    asked = turn(chat, File("0", "run.log", "text/plain", log)).reply.pk - 1
    turn(chat, "Thanks.")
    masking = compact(chat, masks=(Mask(asked, 0),))
    assert causes(trace(chat, "disk full"))["recent"] == masking


def test_forgotten_words_say_so(chat):
    Forgotten.objects.create(chat=chat, key=state_fact(chat, "Hotel Aurora").key)
    assert causes(trace(chat)) == {"forgotten": None}


def test_words_on_another_branch_were_never_said(chat):
    turn(chat, "We are camping.", under=chat.messages.get(depth=1))
    found = trace(chat)
    assert not found.matches and not found.said


def test_our_own_tags_are_not_matched(chat):
    compact(chat, "Chose a hotel.", verbatim_from=4)
    assert not trace(chat, "summary").matches


@pytest.mark.parametrize(
    ("number", "answer"), [(9, "No request was recorded at turn 9"), ("x", "Enter a whole number")]
)
def test_turn_that_does_not_exist_is_explained(root, chat, number, answer):
    asked = {"turn": number, "phrase": "hotel"}
    assert answer in text(root.client.post(address(chat, "trace"), asked))


def test_markup_in_a_message_stays_text(root, chat):
    turn(chat, "<b>bold</b>")
    page = root.client.post(address(chat, "trace"), {"turn": 3, "phrase": "<b>"}).content.decode()
    assert "<mark>&lt;b&gt;</mark>bold" in page and "<b>bold" not in page

from datetime import timedelta

import pytest
from django.utils import timezone

from chatapp.tuning.inspection import baseline, figures
from chatapp.tuning.inspection.measures import turn_band
from chatapp.tuning.models.figures import Total
from compaction.request import Usage
from tests.inspecting.pages import text
from tests.inspecting.stored import new_chat, turn
from tests.live import set_policy


def whole():
    return figures.together(figures.by_policy(Total.objects.all()).values())


@pytest.mark.parametrize(("minutes", "warm"), [(4, True), (6, False)])
def test_full_history_is_cached_until_a_pause_outlasts_the_cache(db, minutes, warm):
    chat = new_chat()
    first = turn(chat, "word " * 200, created_at=timezone.now() - timedelta(minutes=minutes))
    second = turn(chat, "And then?")
    full = baseline.full_usage(second, list(chat.messages.filter(depth__in=[1, 2])))
    assert full.cache_read == pytest.approx(baseline.full_size(first) if warm else 0, abs=1)
    assert full.context == baseline.full_size(second) and not full.cache_write


def test_untidied_chat_saves_nothing_even_if_the_estimate_was_high(db):
    turn(new_chat(), "word " * 300, usage=Usage(input=200))
    assert whole().full_tokens > 0 and whole().tokens_saved <= 0


def test_request_that_the_model_never_took_saves_nothing(db):
    turn(new_chat(), "Hello.")
    assert (whole().replies, whole().full_tokens, whole().tokens_saved_share) == (1, 0, None)


def test_turns_fall_in_the_bands_that_are_named():
    last_depths = [2 * number - 1 for number in (1, 5, 6, 10, 11, 160, 161)]
    assert "".join(map(turn_band, last_depths)) == "0011256"


def test_dashboard_keeps_to_the_chosen_period_and_policy(root):
    chat = new_chat()
    turn(chat, "Long ago.")
    long_ago = timezone.now().date() - timedelta(days=30)
    Total.objects.update(day=long_ago)
    turn(chat, "Today.")
    newer = set_policy(budget=5000)
    turn(chat, "Under another version.")

    def replies(**query):
        found = root.client.get("/admin/", query).context["policies"]
        return {policy.version: one.replies for policy, one in found.items()}

    assert replies() == {1: 1, 2: 1}
    assert replies(first=long_ago) == {1: 2, 2: 1}
    assert replies(first=long_ago, last=long_ago) == {1: 1}
    assert replies(policy=newer.pk) == {2: 1}


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("first=soon", "Enter a valid date"),
        ("first=2001-01-01", "up to two years"),
        ("first=2026-02-02&last=2026-02-01", "runs forwards"),
        ("policy=0", "Select a valid choice"),
    ],
)
def test_bad_period_is_explained(root, query, answer):
    assert answer in text(root.client.get(f"/admin/?{query}"))


def test_dashboard_says_when_there_is_no_embedder(root, settings):
    settings.EMBEDDING_MODEL = ""
    assert "Recall goes by words alone. TIDYCHAT_EMBEDDING_MODEL" in text(
        root.client.get("/admin/")
    )

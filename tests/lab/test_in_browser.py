"""The pages show the figures that the requests themselves give."""

import json
import re

import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from chatapp.memory import policies
from chatapp.tuning.models.replays import Replay
from compaction.tokens import count
from tests.chromium import PHONE, button
from tests.chromium import look as look_at_all
from tests.lab.build import chat_line, code, small, stored_chat, talk
from tests.live import settle
from tests.loopback import Hold, Reply
from tests.loopback.recording import Recorded

TURNS = 60


def look(page, name):
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        look_at_all(page, f"{name}-{scheme}")


def cells(page, table, name):
    row = page.locator(f"#{table} tr", has=page.get_by_role("rowheader", name=name))
    return [text.strip() for text in row.locator("td").all_text_contents()]


def plotted(page, chart):
    canvas = page.locator(f"[data-chart={chart}]")
    datasets = canvas.evaluate(
        "canvas => Chart.getChart(canvas).data.datasets.map(d => [d.label, d.data])"
    )
    return dict(datasets)


@pytest.fixture
def chats(tmp_path):
    (path := tmp_path / "chats.jsonl").write_text(chat_line(TURNS))
    return path


def test_a_changed_threshold_is_previewed_and_applies_to_the_next_turn(browse, pat):
    ann = stored_chat()
    ann.say("Before the change.")
    assert not ann.chat.compactions.exists()

    page = browse(pat, "/admin/memory/policy/")
    look(page, "policies")
    page.get_by_role("link", name="balanced").click()
    page.get_by_label("Budget", exact=True).fill("20000")
    page.get_by_label("Soft threshold").fill("1.5")
    expect(page.locator("#thresholds")).to_contain_text("This cannot be saved")
    page.get_by_label("Soft threshold").fill("0.15")
    expect(page.locator("#thresholds")).to_contain_text(re.compile(r"Soft threshold\s*3,000"))
    expect(page.locator("#thresholds")).to_contain_text(re.compile(r"Hard limit\s*20,000"))
    button(page, "Save").click()
    expect(page.get_by_text("Saved balanced v2")).to_be_visible()
    look(page, "policy")

    ann.say("After the change.")
    assert str(ann.chat.compactions.get().policy) == "balanced v2"

    page.get_by_role("link", name="What changed").click()
    expect(page.locator(".lab-diff ins")).to_have_text(["20,000", "0.15"])
    look(page, "compare")
    page.go_back()
    button(page, "Roll back to v1").click()
    expect(page.get_by_label("Budget", exact=True)).to_have_value("24000")


def test_the_figures_equal_those_counted_from_the_requests(browse, rita, chats, tmp_path):
    small(recall_tokens=30)
    page = browse(rita, "/admin/tuning/replay/add/")
    page.get_by_label("Or upload a file").set_input_files(chats)
    page.get_by_label("balanced v1").uncheck()
    page.get_by_label("small v1").check()
    button(page, "Run the replay").click()

    out = tmp_path / "requests.jsonl"
    call_command("replay", chats, policy="small", no_model=True, requests=out)
    lines = [json.loads(line) for line in out.read_text().splitlines()]
    sent = [Recorded(line["request"]).text for line in lines if "probe" in line]
    kept = {turn: code(turn) in text for turn, text in zip(range(0, TURNS, 3), sent, strict=True)}
    bands = [(1, 5), (6, 10), (11, 25), (26, 50), (51, 100)]
    by_age = [[kept[t] for t in kept if low <= TURNS - t <= high] for low, high in bands]
    shares = [sum(band) / len(band) for band in by_age]

    expect(page.locator("#scores")).to_be_visible(timeout=60_000)
    page.get_by_text("Show the figures").click()
    assert cells(page, "scores", "small v1")[0] == f"{sum(kept.values()) / len(kept):.1%}"
    assert cells(page, "retention", "small v1") == [f"{share:.1%}" for share in shares]
    assert plotted(page, "retention")["small v1"] == shares
    missed = page.locator("#missed tbody b").all_inner_texts()
    assert missed == [code(turn) for turn in kept if not kept[turn]]

    # The full history is the sum of the messages. Each turn reads the one before from the cache.
    sizes = [count(text) for text in talk(TURNS)]
    requests = [sum(sizes[: 2 * turn + 1]) for turn in range(TURNS)]
    cached = [size for size in requests if size >= 512]
    dollars = (2 * (sum(requests) - sum(cached)) + 2.5 * cached[-1] + 0.1 * sum(cached[:-1])) / 1e6
    cost, tokens = f"${100 * dollars / TURNS:.4f}", f"{round(sum(requests) / TURNS):,}"
    assert cells(page, "scores", "Full history")[:5] == ["100.0%", "0.0%", cost, tokens, "0.0"]

    question = count("What opens the locker on floor 0?")
    in_window = [turn for turn in kept if sum(sizes[2 * turn :]) + question <= 900]
    assert cells(page, "scores", "Sliding window")[0] == f"{len(in_window) / len(kept):.1%}"

    points = {name: data[0] for name, data in plotted(page, "tradeoff").items() if name}
    for name, own in points.items():
        beaten = any(
            p != own and p["x"] <= own["x"] and p["y"] >= own["y"] for p in points.values()
        )
        row = page.locator("#scores tr", has_text=name)
        assert ("Best trade-off" in row.inner_text()) is not beaten
    look(page, "replay")

    button(page, "Promote small v1").click()
    expect(page.get_by_text("small v1 is now the default")).to_be_visible()
    assert policies.for_user(rita.user.pk).name == "small"
    page.set_viewport_size(PHONE)
    page.reload()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_a_paid_replay_shows_its_estimate_and_progress_and_can_be_cancelled(browse, pat, claude):
    stored_chat(turns=12)
    settle()
    page = browse(pat, f"/admin/tuning/replay/add/?policy={small(budget=2_500).pk}")
    button(page, "Tick ten").click()
    page.get_by_label("Have the model answer the probes").check()
    look(page, "new-replay")
    button(page, "Run the replay").click()
    expect(page.get_by_text("Estimate: about $")).to_be_visible()
    look(page, "estimate")

    hold = Hold()
    claude.respond(lambda request: None if request.schema else Reply(hold, request.text))
    page.get_by_label("Spending cap").fill("5")
    button(page, "Start").click()
    hold.wait(60)
    expect(page.get_by_text("You can leave this page")).to_be_visible()
    look(page, "progress")
    button(page, "Cancel").click()
    expect(page.get_by_role("heading", name="Cancelled,")).to_be_visible()
    hold.release()
    settle()
    assert len([request for request in claude.requests if not request.schema]) == 1

    # A model that repeats its whole request is right exactly when the probe was kept.
    button(page, "Go on").click()
    expect(page.locator("#scores")).to_be_visible(timeout=60_000)
    for name in ("small v1", "Full history", "Sliding window", "Summary alone"):
        kept, _, answered, *_ = cells(page, "scores", name)
        assert answered == kept
    assert set(plotted(page, "accuracy")["Full history"]) == {1}
    assert Replay.objects.get().spent > 0
    look(page, "answers")
    page.goto("/admin/tuning/replay/")
    look(page, "replays")

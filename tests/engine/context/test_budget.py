import pytest
from pydantic import ValidationError

from compaction import context
from compaction.budget import calibrate, limits
from compaction.inputs import Model
from compaction.messages import File, Text
from compaction.policy import Policy
from compaction.request import Usage
from compaction.tokens import clip, count
from tests.engine import build


@pytest.mark.parametrize(
    ("window", "policy", "budget"),
    [
        (1_000_000, {}, 24_000),
        (32_000, {}, 9_600),
        (200_000, {"budget": 500_000, "window_share": 1}, 167_000),
        (100_000, {"budget": 500_000, "window_share": 1}, 83_500),
        (4_000, {"budget": 500_000, "window_share": 1}, 3_000),
    ],
)
def test_hard_limit(window, policy, budget):
    assert limits(build.setup(Model(window=window), **policy)).budget == budget


@pytest.mark.parametrize(
    ("message", "model", "reserve"),
    [
        ("Is it raining?", Model(), 4_000),
        ("Write a parser for this grammar.", Model(), 8_000),
        ("帮我写一篇文章", Model(), 8_000),
        ("Is it raining?", Model(thinks=True), 12_000),
        ("Write a parser.", Model(max_output=1_000), 1_000),
        ("Write a parser.", Model(window=2_048), 512),
    ],
)
def test_output_reserve(message, model, reserve):
    assembly = context.assemble(build.snapshot(build.chat(message)), build.setup(model))
    assert assembly.request.max_output == reserve


def test_calibration_finds_the_ratio_and_rests():
    ratio, seen = 1.5, []
    for _ in range(20):
        ratio = calibrate(ratio, round(5_000 * ratio), 10_000)
        seen.append(ratio)
    assert seen[2] == pytest.approx(2, abs=0.01)
    assert seen[-1] == seen[-2]


def test_calibration_counts_cached_tokens():
    usage = Usage(input=500, cache_read=38_000, cache_write=500)
    assert usage.context == 39_000
    assert calibrate(1.5, 39_000, usage.context) == 1.5


def test_calibration_ignores_a_server_that_reports_nothing():
    assert calibrate(1.5, 4_000, 0) == 1.5


def test_an_image_costs_its_own_tokens_whatever_the_ratio():
    image = File("1", "cat.png", "image/png", media_tokens=1_200)
    snapshot = build.snapshot(build.chat([image, Text("What is this?")]))
    sizes = context.assemble(snapshot, build.setup(token_ratio=2)).manifest.sizes
    assert 1_200 < sizes.recent < 1_225


@pytest.mark.parametrize(
    "fields",
    [{"mask_searches_at": 0.9}, {"output_tokens": 9_000}, {"recent_share": 0.9}, {"budget": 1}],
)
def test_impossible_policy_is_refused(fields):
    with pytest.raises(ValidationError):
        Policy(**fields)


@pytest.mark.parametrize("text", [build.prose(500), "我们去北京吧。" * 100, "🙂" * 200])
def test_clip_keeps_a_start_within_the_tokens(text):
    start = clip(text, 50)
    assert text.startswith(start)
    assert 40 <= count(start) <= 50

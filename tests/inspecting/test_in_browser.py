"""What the admin shows, against sums of what the loopback server was sent and what it billed."""

from collections import Counter
from itertools import accumulate

import pytest
from playwright.sync_api import expect

from chatapp.llm.models import Price
from chatapp.memory.models import Attempt
from compaction.tokens import count
from tests.chromium import button, look
from tests.inspecting.pages import address
from tests.live import set_policy, settle
from tests.loopback import Fail, Reply

RATES = {
    "input_tokens": "input",
    "output_tokens": "output",
    "cache_read_input_tokens": "cache_read",
    "cache_creation_input_tokens": "cache_write",
}


def rows(page, table):
    cells = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    return page.locator(f"{table} tbody tr").evaluate_all(cells)


def number(written):
    return float(written.translate(str.maketrans("−", "-", ",$%")))


def tile(page, name):
    return number(page.locator(f"#{name} dd").first.inner_text())


def dollars(model, **usage):
    price = Price.objects.get(model=model)
    return (
        sum(usage.get(name, 0) * float(getattr(price, rate)) for name, rate in RATES.items()) / 1e6
    )


def billed(requests):
    return sum(dollars(request.model, **request.usage) for request in requests)


def full_sizes(person, claude):
    """What each request would have held with no tidying, in the server's tokens."""
    texts = [claude.chats[0].system, *(message.value.text for message in person.messages)]
    return [size * claude.options.token_ratio for size in accumulate(map(count, texts))][1::2]


def test_dashboard_and_timeline_equal_what_the_server_saw(ann, root, browse, claude):
    claude.options.reply_tokens = 300
    set_policy(budget=4000, health_triggers=False)
    ann.say(*(f"Tell me about topic {n}." for n in range(5)))
    set_policy(budget=3500, health_triggers=False)
    liked = ann.say("No, I meant the other topic.")
    changed_mind = ann.say(*(f"And topic {n}?" for n in range(5)))
    for reply, rating in ((liked, 1), (liked, 1), (changed_mind, 1), (changed_mind, -1)):
        ann.do(f"m/{reply.pk}/rate/?to={rating}")
    chats, summaries, full = claude.chats, claude.summaries, full_sizes(ann, claude)

    page = browse(root, "/admin/")
    sent = sum(request.tokens for request in chats)
    summarising = sum(request.tokens + request.usage["output_tokens"] for request in summaries)
    cached = sum(request.usage["cache_read_input_tokens"] for request in chats)
    ideal = sum(
        dollars(
            request.model,
            input_tokens=size - before,
            cache_read_input_tokens=before,
            output_tokens=request.usage["output_tokens"],
        )
        for request, size, before in zip(chats, full, [0, *full], strict=False)
    )
    # The full history is never sent, so its size rests on an estimate of the server's tokens.
    saved = sum(full) - sent - summarising
    assert tile(page, "tokens-saved") == pytest.approx(saved, abs=0.03 * sum(full))
    money = ideal - billed(chats) - billed(summaries)
    assert tile(page, "money-saved") == pytest.approx(money, abs=0.02 * ideal)
    assert tile(page, "cache-hits") == round(100 * cached / sent, 1)
    tidies = ann.chat.compactions.filter(attempt__isnull=False)
    assert tile(page, "tidies") == tidies.count() > 0
    kinds = Counter(f"{c.get_trigger_display()}, {c.tier}" for c in ann.chat.compactions.all())
    assert {kind: int(n) for kind, n in rows(page, "#by-trigger")} == kinds
    versions = rows(page, "#by-policy")
    assert [int(row[1]) for row in versions] == [6, 5]
    cost = sum(number(row[3]) for row in versions)
    assert cost == pytest.approx(billed(chats) + billed(summaries), abs=0.0001)
    look(page, "admin-dashboard")

    page.goto(address(ann.chat))
    turns = rows(page, "#turns")[::-1]
    for row, request, size in zip(turns, chats, full, strict=True):
        assert sum(map(number, row[1:7])) == number(row[7])
        assert number(row[7]) == pytest.approx(request.tokens, rel=0.1)
        assert number(row[8]) == pytest.approx(size, rel=0.1)
    drawn = page.evaluate("Chart.getChart(document.querySelector('canvas')).data.datasets[6].data")
    assert drawn == [number(row[8]) for row in turns]
    look(page, "admin-timeline")

    ann.do(f"m/{changed_mind.pk}/regenerate/")
    page.goto("/admin/")
    assert rows(page, "#by-turn")[:3] == [
        ["1–5", "5", "0", "0", "0", "0"],
        ["6–10", "5", "1", "0", "1", "0"],
        ["11–20", "2", "0", "1", "0", "1"],
    ]


def test_tracing_a_phrase_leads_to_the_compaction_that_let_it_go(ann, root, browse, claude):
    set_policy(recall=False, keep_recent_turns=2)
    claude.script("Hello.", Reply("A long preamble. " * 60 + "The key is under the blue pot."))
    ann.say("Hello.", "Where is it?", "Thanks.", "And then?", "Go on.")
    ann.do("tidy/")
    ann.say("Anything else?")
    assert "blue pot" in claude.chats[4].text and "blue pot" not in claude.chats[5].text

    page = browse(root, address(ann.chat), color_scheme="dark")
    page.get_by_label("Words").fill("Blue Pot")
    button(page, "Trace").click()
    verdict = page.locator("#verdict")
    expect(verdict).to_contain_text("were not in the context")
    look(page, "admin-trace")
    verdict.get_by_role("link", name=str(ann.chat.compactions.get())).click()
    page.get_by_text("The request", exact=True).first.click()
    expect(page.locator("#calls")).to_contain_text("under the blue pot")
    expect(page.locator("#calls")).to_contain_text(f"{claude.summaries[-1].tokens:,} tokens in")
    look(page, "admin-compaction")

    page.goto(address(ann.chat))
    page.get_by_label("Reply at turn").fill("5")
    page.get_by_label("Words").fill("blue pot")
    button(page, "Trace").click()
    expect(verdict.locator("li .tag")).to_have_text("recent")


def test_failures_open_the_breaker_which_can_be_reset_and_retried(ann, root, browse, claude):
    set_policy(breaker_failures=1, facts_every_turns=100, keep_recent_turns=2, budget=3000)
    claude.options.reply_tokens = 300
    claude.script(Fail("key"), to="summary")
    while not Attempt.objects.exists():
        ann.say("Tell me more.")
    failed = Attempt.objects.get()

    page = browse(root, "/admin/")
    assert tile(page, "failures") == 1
    page.get_by_role("link", name="1 chat", exact=True).click()
    page.get_by_role("link", name=str(ann.chat)).click()
    expect(page.get_by_text("The breaker is open.")).to_be_visible()
    look(page, "admin-breaker")
    button(page, "Reset the breaker").click()
    expect(page.get_by_text("Reset the breaker of 1 chat.")).to_be_visible()
    assert ann.at.memory.failures_in_a_row == 0

    page.goto("/admin/")
    expect(page.get_by_text("The breaker is open")).to_have_count(0)
    page.locator("#failures a").click()
    page.get_by_role("link", name=str(failed)).click()
    expect(page.locator(".alert.bad")).to_contain_text(failed.error)
    look(page, "admin-failure")
    button(page, "Retry").click()
    expect(page.get_by_text("Trying again in 1 chat.")).to_be_visible()
    settle()
    assert (ann.at.compaction.trigger, ann.at.compaction.value.compactor) == (
        failed.trigger,
        "model",
    )

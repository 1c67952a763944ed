"""One very long message, from the model or from the person."""

from collections.abc import Iterator

from benchmarks.speed import text
from benchmarks.speed.model import Manner
from benchmarks.speed.report import Figure
from benchmarks.speed.scenes import Scene

#: Many times a real model's, so that a run is short and any lag adds up.
_TOKENS_A_SECOND = 1000
_WATCH_STALLS = """() => {
    window.stalls = [0];
    new PerformanceObserver(tasks => stalls.push(...tasks.getEntries().map(task => task.duration)))
        .observe({type: "longtask"});
}"""


def stream(tokens: int, scene: Scene) -> Iterator[Figure]:
    scene.warm_up()
    product, reply = scene.product, text.reply_with_code(tokens)
    sending = (len(reply.split()) + 1) / _TOKENS_A_SECOND
    with scene.tab() as tab:
        tab.open("/", "load")
        tab.page.evaluate(_WATCH_STALLS)
        before = product.cpu_seconds()
        first, last = tab.say(
            "Write it all.", Manner(text=reply, tokens_per_second=_TOKENS_A_SECOND)
        )
        share = (product.cpu_seconds() - before) / sending
        product.settle()
        stall = tab.page.evaluate("Math.max(...stalls)")
        reopened = tab.open(tab.page.url, "css=.assistant .actions")
    what = f"a reply of {tokens:,} tokens with code"
    note = f"At {_TOKENS_A_SECOND:,} tokens a second the server used {share:.0%} of a core."
    yield Figure(f"Lag at the end of {what}", [max(last - first - sending * 1000, 0)], note=note)
    yield Figure(f"Longest stall of the page in {what}", [stall], note="Under 50 ms counts as 0.")
    yield Figure(f"Open a chat with {what}", [reopened])


def paste(size: int, scene: Scene) -> Iterator[Figure]:
    scene.warm_up()
    with scene.tab() as tab:
        page = tab.page
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        tab.open("/", "load")
        page.evaluate("text => navigator.clipboard.writeText(text)", text.log(size, seed=size))
        page.locator(scene.product.box).focus()
        [pasted] = tab.time(lambda: page.keyboard.press("ControlOrMeta+V"), "css=[name=attached]")
        sent, _ = tab.enter()
        following, _ = tab.say("Which errors come up most often in that log?")
    yield Figure(f"Paste {size / 1e6:g} MB, until it is attached", [pasted])
    yield Figure(f"Enter to first token, with a paste of {size / 1e6:g} MB", [sent])
    yield Figure(f"The turn straight after a paste of {size / 1e6:g} MB", [following])
    scene.discard(page.url)


def attach(size: int, scene: Scene) -> Iterator[Figure]:
    scene.warm_up()
    log = text.log(size, seed=size + 1).encode()
    with scene.tab() as tab:
        tab.open("/", "load")
        file = {"name": "server.log", "mimeType": "text/plain", "buffer": log}
        picker = tab.page.locator("#picker")
        [attached] = tab.time(lambda: picker.set_input_files(file), "css=[name=attached]")
        sent, _ = tab.say("Which errors come up most often in this log?")
        address = tab.page.url
    yield Figure(f"Attach a log of {size / 1e6:g} MB", [attached])
    yield Figure(f"Enter to first token, with a file of {size / 1e6:g} MB", [sent])
    scene.discard(address)

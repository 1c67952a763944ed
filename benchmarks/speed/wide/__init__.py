"""Every other feature of Tidy Chat, through its pages, at a usual size and at ten times that."""

from functools import partial

from benchmarks.speed import headline
from benchmarks.speed.measurement import Measurement
from benchmarks.speed.wide import background, big_messages, long_chat, many_chats

#: What changes the chat comes last.
_IN_A_CHAT = {
    "jump": long_chat.jump,
    "export": long_chat.export,
    "restart": long_chat.restart,
    "tidy-now": long_chat.tidy_now,
    "branch": long_chat.branch,
    "delete": long_chat.delete,
}
_AMONG_CHATS = {
    "list": many_chats.chat_list,
    "export-all": many_chats.export_everything,
    "admin": many_chats.admin,
}
_ANYWHERE = {
    "stream": (big_messages.stream, 2_000),
    "paste": (big_messages.paste, 500_000),
    "attach": (big_messages.attach, 500_000),
    "replay": (background.replay, 100),
    "import": (background.upload, 200),
}

MEASUREMENTS = [
    Measurement("search-11000", headline.long_chats, partial(long_chat.search, 11_000)),
    *(
        Measurement(f"{name}-{size}", headline.long_chats, partial(take, size))
        for name, take in _IN_A_CHAT.items()
        for size in (1_000, 10_000)
    ),
    *(
        Measurement(f"{name}-{size}", prepare, partial(take, size))
        for size, prepare in many_chats.SIZES.items()
        for name, take in _AMONG_CHATS.items()
    ),
    Measurement("meanwhile", headline.short_chats, background.meanwhile),
    *(
        Measurement(f"{name}-{size}", headline.short_chats, partial(take, size))
        for name, (take, usual) in _ANYWHERE.items()
        for size in (usual, 10 * usual)
    ),
]

HUGE = [
    Measurement(f"{name}-{long_chat.HUGE}", long_chat.huge_chat, partial(take, long_chat.HUGE))
    for name, take in {
        "open": headline.open_chat,
        "first-token": headline.first_token,
        "search": long_chat.search,
        **_IN_A_CHAT,
    }.items()
]

import io

import pytest

from compaction import chatfile

LINE = b'{"title": "trip", "messages": [{"role": "user", "content": "Oslo\xe2\x80\xa8then"}]}'


def read(data):
    return list(chatfile.read(io.BytesIO(data)))


def test_bom_crlf_and_blank_lines_change_nothing():
    assert read(b"\xef\xbb\xbf" + LINE + b"\r\n\r\n  \r\n" + LINE) == read(LINE + b"\n") * 2


@pytest.mark.parametrize("time", [b"2026-01-05 09:00", b"2026-01-04T23:00:00-10:00"])
def test_times_are_in_utc_as_live_chat_stores_them(time):
    [chat] = read(LINE.replace(b'"role"', b'"created_at": "%s", "role"' % time))
    assert chat.messages[0].created_at.isoformat() == "2026-01-05T09:00:00+00:00"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (LINE[:-5], "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b"[]", "one whole chat a line"),
        (b'{"title": "x"}', "messages: Field required"),
        (LINE.replace(b'"user"', b'"Oslo"'), "messages[0].role: Input should be 'user' or"),
        (LINE.replace(b'"role"', b'"created_at": "1/2/26", "role"'), "messages[0].created_at"),
        (LINE[:-1] + b', "probes": [{"question": "?", "expect": "Oslo"}]}', "probes[0].expect"),
        (LINE.decode().encode("utf-16"), "Save the file as UTF-8"),
    ],
    ids=range(8),
)
def test_bad_line_gets_its_number_and_cause_but_no_text(line, cause):
    with pytest.raises(chatfile.BadChatFile, match=r"^Line 3: ") as raised:
        read(LINE + b"\n\n" + line)
    assert cause in str(raised.value)
    assert "Oslo" not in str(raised.value)


def test_chats_come_before_the_rest_is_read():
    assert next(chatfile.read([LINE, b"nonsense"])).title == "trip"

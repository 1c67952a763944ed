import io
from datetime import UTC, datetime

import pytest

from compaction import chatfile

LINE = b'{"title": "trip", "messages": [{"role": "user", "content": "Oslo\xe2\x80\xa8then"}]}'


def read(data):
    return list(chatfile.read(io.BytesIO(data)))


def test_bom_crlf_and_blank_lines_change_nothing():
    assert read(b"\xef\xbb\xbf" + LINE + b"\r\n\r\n  \r\n" + LINE) == read(LINE + b"\n") * 2


def test_time_without_a_zone_is_utc():
    [chat] = read(LINE.replace(b'"role"', b'"created_at": "2026-01-05 09:00", "role"'))
    assert chat.messages[0].created_at == datetime(2026, 1, 5, 9, tzinfo=UTC)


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

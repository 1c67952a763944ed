import io
import json
import zipfile
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chatapp.transfer import records, storing
from tests.files import STORED
from tests.transfer.samples import chatgpt, download, on_show, paths, sample, zipped

AWKWARD = st.text('a"\\,:[]{}\n 北\0\ud83d')
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | AWKWARD,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(AWKWARD, inner, max_size=3),
    max_leaves=8,
)


@st.composite
def trees(draw):
    size = draw(st.integers(1, 12))
    return [draw(st.sampled_from([*reversed(range(at)), None])) for at in range(size)]


def places(value):
    """Every container and key in some JSON."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@given(
    st.lists(st.dictionaries(AWKWARD, JSON, max_size=3), min_size=1, max_size=4),
    st.sampled_from([None, 0, 2]),
    st.booleans(),
    st.integers(1, 40),
)
def test_splitting_gives_what_a_parser_would_wherever_blocks_end(values, indent, listed, block):
    text = "\n".join(json.dumps(one, indent=indent) for one in ([values] if listed else values))
    with patch.object(records, "_BLOCK", block):
        found = records.split(io.BufferedReader(io.BytesIO(text.encode())))
        assert [record.parse() for record in found] == values


def test_any_tree_keeps_its_shape_in_two_imports_and_a_round_trip(cy, bring):
    @settings(max_examples=25)
    @given(trees(), st.data())
    def check(parents, data):
        cy.user.chats.all().delete()
        expected = []
        for at, parent in enumerate(parents):
            expected.append([*([] if parent is None else expected[parent]), f"m{at}"])
        current = data.draw(st.sampled_from([n for n in range(len(parents)) if n not in parents]))
        export = chatgpt(parents, current=current)
        export["mapping"] = dict(data.draw(st.permutations(list(export["mapping"].items()))))
        earlier = data.draw(st.integers(0, len(parents) - 1))
        with patch.object(storing, "_STEP_MESSAGES", data.draw(st.integers(1, 12))):
            bring(cy, chatgpt(parents[:earlier]))
            bring(cy, export)
        for _ in range(2):
            chat = cy.user.chats.get()
            assert paths(cy) == {"c": sorted(expected)} and on_show(chat) == expected[current]
            ours = download(cy, f"/c/{chat.pk}/export.json")
            chat.delete()
            bring(cy, ours)

    check()


@pytest.mark.parametrize("name", ["chatgpt.json", "claude.json", "open-webui.json", "ours"])
def test_a_chat_with_any_value_changed_opens_or_is_reported(cy, bring, name):
    with zipfile.ZipFile(STORED / "export-1.zip") as ours:
        first = next(
            entry
            for entry in ours.namelist()
            if entry.startswith("chats/") and entry.endswith("json")
        )
        original = b"[%s]" % ours.read(first) if name == "ours" else sample(name)

    @settings(max_examples=40)
    @given(st.data(), JSON)
    def check(data, value):
        cy.user.chats.all().delete()
        record = json.loads(original)[0]
        spots = list(places(record))
        container, key = spots[data.draw(st.integers(0, len(spots) - 1))]
        container[key] = value
        report = bring(cy, [record])
        in_part = any("were left out" in problem for problem in report.problems)
        assert (report.read, report.failed) in ([(1, 1)] if in_part else [(1, 0), (0, 1)])
        for chat in cy.user.chats.all():
            assert cy.client.get(chat.get_absolute_url()).status_code == 200

    check()


@pytest.mark.parametrize("packed", [False, True])
def test_a_file_with_any_bytes_changed_is_imported_or_reported(cy, bring, packed):
    original = sample("replay.jsonl")
    original = zipped({"conversations.json": original}) if packed else original

    @settings(max_examples=100)
    @given(st.integers(0, len(original) - 1), st.binary(min_size=1, max_size=2))
    def check(at, other):
        report = bring(cy, original[:at] + other + original[at + len(other) :])
        assert report.read or report.problems

    check()

"""Exports to import, and ways to look at what came of them."""

import io
import zipfile
from pathlib import Path

from PIL import Image

from chatapp.transcript.branch import Branch

EXPORTS = Path(__file__).parent / "exports"


def sample(name):
    return (EXPORTS / name).read_bytes()


def zipped(entries):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return packed.getvalue()


def picture(kind="PNG"):
    saved = io.BytesIO()
    Image.effect_noise((30, 20), 40).save(saved, kind)
    return saved.getvalue()


def chatgpt(parents, *, current=None, name="c"):
    """A conversation in which message `n` says "m<n>" and answers `parents[n]`."""
    mapping = {
        f"n{at}": {
            "parent": None if parent is None else f"n{parent}",
            "message": {
                "author": {"role": ("user", "assistant")[at % 2]},
                "content": {"parts": [f"m{at}"]},
                "create_time": 1_700_000_000 + at,
            },
        }
        for at, parent in enumerate(parents)
    }
    return {"id": name, "title": name, "mapping": mapping, "current_node": f"n{current}"}


def path_to(chat, message):
    branch = Branch(chat, message)
    return [one.value.text for one in branch.between(0, branch.depth)]


def on_show(chat):
    chat.refresh_from_db()
    return path_to(chat, chat.leaf)


def paths(person):
    """By title, the texts down to each message."""
    return {
        chat.title: sorted(path_to(chat, message) for message in chat.messages.all())
        for chat in person.user.chats.all()
    }


def download(person, address):
    response = person.client.get(address)
    assert response.status_code == 200
    return b"".join(response.streaming_content)

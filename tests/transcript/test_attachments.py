import io

import pytest
from django.contrib.auth.models import User
from PIL import Image

from chatapp.accounts.refusal import Refused
from chatapp.transcript import attachments
from tests.files import pdf, picture

TABLE = "name,città\nAnn,北京\n"


@pytest.fixture
def store(db):
    owner = User.objects.create_user("ann")
    return lambda name, data: attachments.store(owner, name, data)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", TABLE.encode()),
        ("A.CSV", TABLE.encode("utf-8-sig")),
        ("a.csv", TABLE.replace("\n", "\r\n").encode()),
        ("Makefile", TABLE.replace("\n", "\r").encode()),
    ],
)
def test_text_reads_the_same_however_it_was_saved(store, name, data):
    assert store(name, data).text == TABLE


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", TABLE.encode("utf-16"), "save it as UTF-8"),
        ("a.docx", b"PK\3\4\0\0\xff", "not UTF-8 text"),
        ("a.txt", b" \r\n", "empty"),
        ("a.png", b"<svg onload=alert(1)>", "damaged"),
        ("a.JPG", picture("JPEG")[:300], "damaged"),
        ("a.pdf", b"%PDF-1.7 and no more", "damaged"),
        ("a.pdf", pdf("Secret", password="key"), "encrypted"),
        ("a.log", b"x" * (attachments.MAX_BYTES + 1), "larger than the limit of 20"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_name_and_the_cause(store, name, data, cause):
    with pytest.raises(Refused, match=f"{name}.*{cause}"):
        store(name, data)


def test_a_large_photograph_is_scaled_and_costs_its_pixels(store):
    stored = store("IMG_1.JPEG", picture("JPEG", (4000, 3000)))
    assert Image.open(io.BytesIO(stored.file.read())).size == (2000, 1500)
    assert (stored.media_type, stored.media_tokens) == ("image/jpeg", 72 * 54)


def test_an_image_is_known_by_its_content(store):
    assert store("really-a-png.jpg", picture("PNG")).media_type == "image/png"


def test_a_pdf_keeps_its_text_beside_its_bytes(store):
    stored = store("Lease.PDF", pdf("The rent is 700."))
    assert "The rent is 700." in stored.text
    assert stored.media_tokens > 1000

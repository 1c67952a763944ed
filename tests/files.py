"""Small files to attach, and those of earlier releases."""

import io
from pathlib import Path

import pypdf
from PIL import Image
from pypdf.generic import ContentStream, DictionaryObject, NameObject

STORED = Path(__file__).with_name("fixtures")


def picture(kind="PNG", size=(120, 90), **options):
    saved = io.BytesIO()
    Image.linear_gradient("L").resize(size).convert("RGB").save(saved, kind, **options)
    return saved.getvalue()


def pdf(text, password=None):
    def named(**entries):
        return DictionaryObject({NameObject(f"/{name}"): value for name, value in entries.items()})

    writer = pypdf.PdfWriter()
    page = writer.add_blank_page(300, 100)
    font = named(
        Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica")
    )
    page[NameObject("/Resources")] = named(Font=named(F=font))
    contents = ContentStream(None, writer)
    contents.set_data(f"BT /F 12 Tf 10 50 Td ({text}) Tj ET".encode())
    page.replace_contents(contents)
    if password:
        writer.encrypt(password)
    saved = io.BytesIO()
    writer.write(saved)
    return saved.getvalue()

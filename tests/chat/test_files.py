import re

from django.core.files.uploadedfile import SimpleUploadedFile

from chatapp.transcript.models import Attachment
from tests.files import pdf, picture


def attach(person, name, data):
    response = person.client.post("/files/", {"file": SimpleUploadedFile(name, data)})
    return re.search(r'name="attached" value="(.+?)"', response.text)[1]


def kinds(request):
    return [block["type"] for block in request.messages[-1]["content"]]


def test_each_kind_of_file_reaches_the_model_in_its_own_form(ann, claude):
    files = {"a.png": picture(), "b.pdf": pdf("Rent"), "c.log": b"disk full"}
    ann.say("Look", attached=[attach(ann, *file) for file in files.items()])
    assert {"image", "document"} <= set(kinds(claude.chats[0]))
    assert "disk full" in claude.chats[0].text


def test_an_image_is_counted_by_its_pixels_and_not_as_text(ann, claude):
    reply = ann.say("Look", attached=[attach(ann, "a.png", picture(size=(1400, 1400)))])
    assert 2500 < reply.manifest.value.sizes.total < 3500


def test_a_photo_is_stored_without_its_comment(ann):
    photo = picture("JPEG", comment="Taken at home")
    stored = b"".join(ann.client.get(f"/files/{attach(ann, 'a.jpg', photo)}/"))
    assert stored[:2] == photo[:2] and b"at home" in photo and b"at home" not in stored


def test_a_model_that_cannot_read_a_file_says_so(ann, claude, settings):
    settings.CHAT_MODEL = "blind"
    claude.options.models = ("blind",)
    claude.options.lacks = {"models"}
    ann.say("Look", attached=[attach(ann, "scan.pdf", pdf(""))])
    assert "document" not in kinds(claude.chats[0])
    assert "cannot read scan.pdf" in ann.get().text


def test_an_upload_is_never_served_as_a_page(ann):
    response = ann.client.get(f"/files/{attach(ann, 'a.html', b'<script>1</script>')}/")
    assert response["Content-Type"] == "text/plain"
    assert response["Content-Disposition"].startswith("attachment")
    assert response["X-Content-Type-Options"] == "nosniff"


def test_someone_elses_upload_cannot_be_sent_or_fetched(ann, bob):
    theirs = attach(bob, "a.txt", b"private")
    assert ann.client.get(f"/files/{theirs}/").status_code == 404
    assert ann.send("Read this", attached=[theirs]).status_code == 422


def test_a_file_goes_with_the_last_message_that_has_it(ann):
    ann.say("Read", attached=[attach(ann, "a.txt", b"private")])
    original, stored = ann.messages[0], Attachment.objects.get().file
    ann.do(f"m/{original.pk}/edit/", text="Read again", client_id="0" * 32)
    ann.do(f"m/{original.pk}/delete/")
    assert stored.storage.exists(stored.name)
    ann.do(f"m/{ann.messages[0].pk}/delete/")
    assert not stored.storage.exists(stored.name) and not Attachment.objects.exists()

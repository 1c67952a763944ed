import zipfile

from django.apps import apps
from django.contrib.auth.models import User
from playwright.sync_api import expect

from chatapp.transcript import attachments
from chatapp.transfer import limits, uploads
from chatapp.transfer.models import folder
from tests.chromium import PHONE, button, look, say
from tests.live import Person, settle
from tests.transfer.samples import sample, zipped


def upload(person, content):
    return person.client.post("/transfer/?name=x", content, "application/octet-stream")


def test_import_carry_on_and_export(ann, browse, claude):
    page = browse(ann, "/transfer/")
    damaged = sample("claude.json").replace(b'"sender": "human"', b'"sender": []', 1)
    export = zipped(
        {"conversations-0.json": sample("chatgpt.json"), "conversations-1.json": damaged}
    )
    page.get_by_label("Export file").set_input_files(
        {"name": "EXPORT.ZIP", "mimeType": "application/zip", "buffer": export}
    )
    button(page, "Import").click()
    expect(page.get_by_role("progressbar", name="Importing")).to_be_visible()
    look(page, "import-running")
    expect(page.locator(".import")).to_contain_text("3 chats imported. 1 was empty. 1 problem.")
    expect(page.locator(".import")).to_contain_text("“Sourdough”: It is damaged")
    look(page, "import-done")
    look(browse(ann, "/transfer/", viewport=PHONE, color_scheme="dark"), "import-phone")
    settle()
    assert not claude.requests and not list(folder(ann.user.pk).iterdir())

    with page.expect_download() as started:
        page.get_by_role("link", name="Export everything").click()
    with zipfile.ZipFile(started.value.path()) as everything:
        assert sum("trains-to-bergen" in name for name in everything.namelist()) == 2
    button(page, "Dismiss").click()
    expect(page.locator(".import")).to_have_count(0)

    page.get_by_role("link", name="Trains to Bergen").click()
    say(page, "And coming back?")
    assert "Sit on the left." in claude.chats[-1].text and "night" not in claude.chats[-1].text


def test_delete_my_account(ann, bob, browse):
    bob.has_said(["Stays"])
    ann.say("I'm allergic to quokkas.", "/tidy")
    ann.client.get("/search/?q=quokka")
    file = attachments.store(ann.user, "notes.txt", b"quokka").file
    page = browse(ann, "/transfer/", color_scheme="dark")
    button(page, "Delete my account").click()
    page.get_by_label("Your password").fill("not my password")
    button(page, "Delete for good").click()
    expect(page.get_by_role("dialog")).to_contain_text("Incorrect password")
    look(page, "delete-account")
    page.get_by_label("Your password").fill("a long password")
    button(page, "Delete for good").click()
    expect(page.get_by_text("Your account has been deleted.")).to_be_visible()
    settle()
    assert list(User.objects.all()) == [bob.user] and bob.messages
    assert not file.storage.exists(file.name)
    assert not [m for m in apps.get_models() if "quokka" in str(list(m.objects.values()))]


def test_the_only_administrator_cannot_leave_others_behind(cy):
    User.objects.update(is_superuser=True)
    Person("dee")
    response = cy.client.post("/transfer/delete-account/", {"password": "a long password"})
    assert b"only administrator" in response.content and User.objects.get(pk=cy.user.pk).is_active


def test_an_upload_past_the_limit_is_refused_and_not_kept(cy, monkeypatch):
    monkeypatch.setattr(limits, "FILE", 100)
    assert b"larger than the limit" in upload(cy, b" " * 101).content
    assert not cy.user.imports.exists()


def test_an_export_may_be_larger_than_any_other_request(cy, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 1000
    assert upload(cy, b" " * 300_000).status_code == 204
    assert cy.user.imports.get().path.stat().st_size == 300_000


def test_only_its_owner_stops_an_import_and_its_file_goes(cy, django_capture_on_commit_callbacks):
    upload(cy, sample("replay.jsonl"))
    waiting = cy.user.imports.get()
    address = f"/transfer/imports/{waiting.pk}/dismiss/"
    assert Person("dee").client.post(address).status_code == 404 and waiting.path.exists()
    with django_capture_on_commit_callbacks(execute=True):
        cy.client.post(address)
    assert not waiting.path.exists()


def test_an_import_whose_process_dies_says_so(cy, monkeypatch):
    upload(cy, sample("replay.jsonl"))
    monkeypatch.setattr(uploads.subprocess, "run", lambda *command, **options: None)
    uploads.run(cy.user.imports.get().pk)
    assert b"broke off" in cy.client.get("/transfer/imports/").content
    assert not cy.user.imports.get().path.exists()

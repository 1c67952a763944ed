import re
import sqlite3
import zipfile
from contextlib import closing
from uuid import uuid4

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command

from tests.live import until
from tests.loopback import Loopback
from tests.processes import deployed

WORDS = "Zoë's 预算 is 650."


def say(person, text, **data):
    assert person.send(text, **data).is_success
    until(lambda: "data-busy" not in person.get().text)


def attach(person, content):
    chip = person.post("/files/", files={"file": ("notes.txt", content)}).text
    return re.search(r"[0-9a-f-]{36}", chip)[0]


def returning(site, person):
    [again] = site.people("cy")
    again.chat_id = person.chat_id
    return again


def test_data_moves_between_running_servers_of_both_kinds(tmp_path):
    quick = {"TIDYCHAT_EMBEDDING_MODEL": ""}
    with (
        Loopback() as model,
        deployed(model.url, **quick) as laptop,
        deployed(model.url, scaled=True, **quick) as company,
    ):
        [cy] = laptop.people("cy")
        kept = attach(cy, b"The key is under the mat.")
        say(cy, WORDS, attached=kept)
        times = "SELECT created_at FROM transcript_message ORDER BY id LIMIT 2"
        before = laptop.rows(times)
        laptop.manage("backup", tmp_path / "first.zip")
        say(cy, "Said after the backup.", attached=attach(cy, b"Attached after the backup."))

        company.manage("restore", tmp_path / "first.zip")
        moved = returning(company, cy)
        say(moved, "Said on PostgreSQL.")
        assert WORDS in model.chats[-1].text
        assert moved.get(f"/files/{kept}/").content == b"The key is under the mat."
        second = company.manage("backup", tmp_path).strip()

        laptop.manage("restore", second, "--noinput")
        assert cy.get().status_code == 302
        back = returning(laptop, cy)
        say(back, "Said at home again.")
        assert "Said on PostgreSQL." in model.chats[-1].text
        assert "after the backup" not in model.chats[-1].text + back.get().text
        assert laptop.rows(times) == before
        assert [path.name for path in laptop.data_dir.glob("uploads/*/*")] == [kept]


@pytest.fixture
def backup(transactional_db, client, tmp_path):
    client.force_login(User.objects.create_user("cy"))
    call_command("backup", tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def test_a_backup_is_private_and_holds_no_session(backup, client):
    assert backup.stat().st_mode & 0o077 == 0
    with zipfile.ZipFile(backup) as archive:
        assert client.session.session_key.encode() not in archive.read("tidychat.sqlite3")


def test_restore_undoes_later_changes_and_never_reuses_an_id(backup):
    later = User.objects.create_user("di")
    call_command("restore", backup, noinput=True)
    assert [user.username for user in User.objects.all()] == ["cy"]
    assert User.objects.create_user("ed").pk > later.pk


def test_nothing_is_overwritten_unasked(backup):
    with pytest.raises(CommandError, match="already exists"):
        call_command("backup", backup)
    with pytest.raises(CommandError, match="--noinput"):
        call_command("restore", backup)


def test_a_damaged_backup_changes_nothing(backup):
    User.objects.create_user("di")
    whole = backup.read_bytes()
    for damaged in (whole[:-100], whole[:2000] + uuid4().bytes + whole[2016:], b"", b"text"):
        backup.write_bytes(damaged)
        with pytest.raises(CommandError, match="damaged"):
            call_command("restore", backup, noinput=True)
    assert User.objects.count() == 2


def test_a_later_releases_backup_is_refused(backup, tmp_path):
    with zipfile.ZipFile(backup) as archive:
        copy = archive.extract("tidychat.sqlite3", tmp_path)
    with closing(sqlite3.connect(copy)) as database, database:
        database.execute("INSERT INTO django_migrations VALUES (999, 'memory', 'x', '2030-01-01')")
    with zipfile.ZipFile(backup, "w") as archive:
        archive.write(copy, "tidychat.sqlite3")
    with pytest.raises(CommandError, match="later release"):
        call_command("restore", backup, noinput=True)


def test_an_unused_database_is_not_backed_up(db, tmp_path):
    with pytest.raises(CommandError, match="nothing to back up"):
        call_command("backup", tmp_path)

"""A database of the first release opens whole in this one."""

import zipfile
from uuid import UUID

import pytest
from django.utils.module_loading import import_string

from chatapp.memory import reviewing
from tests.files import STORED
from tests.live import until
from tests.loopback import Loopback
from tests.processes import deployed

BACKUP = STORED / "backup-1.zip"
TRIP = UUID("3e5682d9-bb0a-45c5-8010-1c1585d7d0cb")
GARDEN = UUID("40c42159-29d9-4219-9ac7-58af3a8950df")
ROWS = {
    "transcript_message": 47,
    "memory_compaction": 8,
    "memory_fact": 13,
    "memory_manifest": 14,
    "llm_spend": 21,
}
WAITING_JOB = """
INSERT INTO jobs_job
    (function, arguments, lane, status, attempts, lease_until, held, error, created_at)
VALUES ('chatapp.memory.tidying.review', '{}', 'pause:', 'queued', 0,
    '2999-01-01', 1, '', '2027-01-05')
"""


def in_place(site):
    """As an upgrade finds it."""
    site.webs[0].stop()
    for file in site.data_dir.glob("tidychat.sqlite3*"):
        file.unlink()
    with zipfile.ZipFile(BACKUP) as backup:
        backup.extractall(site.data_dir)
    site.rows(WAITING_JOB)
    site.webs[0].start()
    [(function,)] = site.rows("SELECT function FROM jobs_job WHERE lane = 'pause:'")
    assert import_string(function) is reviewing.review


def restored(site):
    site.manage("restore", BACKUP, "--noinput")


@pytest.mark.parametrize(("scaled", "load"), [(False, in_place), (True, restored)])
def test_its_pages_open_and_its_chats_go_on(scaled, load):
    with (
        Loopback() as model,
        deployed(model.url, scaled=scaled, workers=0, TIDYCHAT_EMBEDDING_MODEL="") as site,
    ):
        load(site)
        assert {table: len(site.rows(f"SELECT 1 FROM {table}")) for table in ROWS} == ROWS
        [cy] = site.people("cy")
        cy.chat_id = TRIP
        assert "Mother likes fado." in cy.get().text
        assert "1,500 euros" in cy.get("panel/").text
        assert cy.get("/files/531aa918-b1fd-4fa7-a7b2-98297c146f83/").content[:2] == b"\xff\xd8"

        cy.chat_id = GARDEN
        [(last_reply,)] = site.rows("SELECT max(reply_id) FROM memory_manifest")
        assert "Archibald" in cy.get(f"m/{last_reply}/seen/").text
        assert "Archibald" in cy.get("/search/", q="tortoise").text
        [(compaction,)] = site.rows("SELECT max(id) FROM memory_compaction")
        for page in (
            "",
            f"transcript/chat/{GARDEN}/change/",
            f"memory/compaction/{compaction}/change/",
            "memory/policy/",
            "tuning/replay/1/change/",
        ):
            assert cy.get(f"/admin/{page}").status_code == 200

        cy.send("Where did I say that the tortoise escaped?")
        sent = until(lambda: model.chats)[0].text
        assert all(words in sent for words in ("under the fence", "peanuts", "Use metric."))

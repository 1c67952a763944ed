"""How long the admin's pages take with a million messages stored, on SQLite.

    python -m benchmarks.admin_pages FOLDER

The first run fills FOLDER (about 5 GB) with copies of one example chat of 100 messages: 9,900 as
chats of their own, and 100 end to end as one chat. The totals cover a year under three policies.
"""

import os
import statistics
import sys
import time
from pathlib import Path

import django

COPIES, END_TO_END, LENGTH, PEOPLE = 10_000, 100, 100, 500
LONG_CHAT = f"{0:032x}"
#: As the summariser leaves them: one every three turns, with its request and reply.
READINGS, READING_BYTES = 16, 8_000
RUNS = 5


def copy(model, times=COPIES, where="1", **columns):
    """Repeat a table's rows. In the expressions for columns, `n` counts the copies from 0."""
    from django.db import connection

    names = [field.column for field in model._meta.concrete_fields]
    listed = ", ".join(f'"{name}"' for name in names)
    values = ", ".join(columns.get(name, f't."{name}"') for name in names)
    table = model._meta.db_table
    connection.cursor().execute(
        f"WITH RECURSIVE copies(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM copies LIMIT {times})"
        f" INSERT INTO {table} ({listed}) SELECT {values}"
        f" FROM copies CROSS JOIN (SELECT * FROM {table} WHERE {where}) t"
    )


def fill_chats():
    from django.contrib.auth.models import User

    from chatapp.llm.models import Spend
    from chatapp.memory.models import Attempt, Compaction, Fact, Manifest, Memory
    from chatapp.transcript.models import Chat, Message
    from chatapp.tuning.example import traffic

    (chat,) = traffic.make(1, LENGTH // 2)
    reading = {"policy": chat.manifests.first().policy, "calls": ["x" * READING_BYTES]}
    Attempt.objects.bulk_create(
        Attempt(chat=chat, result="done", **reading) for _ in range(READINGS)
    )
    Spend.objects.bulk_create(Spend(purpose="reply", cost=0) for _ in range(LENGTH // 2))
    User.objects.bulk_create(User(pk=100 + n, username=f"person{n}") for n in range(PEOPLE))

    def moved(*names):
        return {name: f"t.{name} + (n + 1) * {LENGTH}" for name in names}

    deeper = f"iif(n < {END_TO_END}, n * {LENGTH}, 0)"
    owner = {"owner_id": f"100 + n % {PEOPLE}"}
    own_id = f"printf('%032x', iif(n, n + {END_TO_END - 1}, 0))"
    placed = {
        "chat_id": f"printf('%032x', iif(n < {END_TO_END}, 0, n))",
        "depth": f"t.depth + {deeper}",
        "shown_after": f"t.shown_after + {deeper}",
        "created_at": f"datetime('now', ((n - {COPIES}) * 52) || ' minutes')",
    }
    content = f"json_set(t.content, '$.verbatim_from', (t.content ->> 'verbatim_from') + {deeper})"
    leaf = f"t.leaf_id + (n + {END_TO_END}) * {LENGTH}"
    chats = COPIES - END_TO_END + 1
    copy(Chat, chats, id=own_id, leaf_id=leaf, external_id="''", is_example="0", **owner)
    copy(Memory, chats, chat_id=own_id)
    copy(Message, **moved("id"), **placed)
    copy(Manifest, content=content, **moved("reply_id", "compaction_id"), **placed)
    copy(Compaction, content=content, **moved("id", "parent_id"), **placed)
    copy(Attempt, **moved("id", "compaction_id"), **placed)
    copy(Fact, **moved("id", "source_id"), **placed, **owner)
    copy(Spend, **moved("id"), **placed)


def fill_totals():
    from chatapp.memory import policies
    from chatapp.tuning.models.figures import Total
    from compaction.policy import Policy

    today = Total.objects.latest("day").day
    counted = {(t.measure, t.detail): t.amount for t in Total.objects.all()}
    banded = ("replies", "corrections", "regenerations", "thumbs_up", "thumbs_down", "waits")
    counted |= {(measure, str(band)): 10 for measure in banded for band in range(7)}
    for name in ("first", "second", "third"):
        policy = policies.save_version(name, Policy())
        Total.objects.bulk_create(
            Total(example=False, day=today, policy=policy, measure=m, detail=d, amount=amount)
            for (m, d), amount in counted.items()
        )
    copy(Total, 364, "NOT example", id="NULL", day="date(t.day, -(n + 1) || ' days')")


def measure():
    from django.contrib.auth.models import User
    from django.test import Client

    from chatapp.memory.models import Compaction

    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.get(username="admin"))
    chat = f"/admin/transcript/chat/{LONG_CHAT}"
    compaction = Compaction.objects.filter(chat=LONG_CHAT).latest("pk").pk
    year_ago = time.strftime("%Y-%m-%d", time.gmtime(time.time() - 364 * 86_400))
    pages = [
        "/admin/",
        f"/admin/?first={year_ago}",
        "/admin/transcript/chat/",
        "/admin/transcript/chat/?q=nowhere",
        "/admin/transcript/chat/?trouble=breaker",
        "/admin/memory/compaction/",
        "/admin/memory/compaction/?tier__exact=full",
        "/admin/memory/compaction/?q=person7",
        "/admin/memory/attempt/",
        "/admin/memory/attempt/?result__exact=failed",
        "/admin/memory/attempt/?trigger__exact=drift",
        "/admin/memory/fact/",
        "/admin/memory/fact/?q=nowhere",
        "/admin/tuning/reading/",
        "/admin/llm/spend/",
        f"{chat}/change/",
        f"/admin/memory/compaction/{compaction}/change/",
    ]
    for page in pages:
        report(page, lambda page=page: client.get(page))
    never_said = {"turn": END_TO_END * LENGTH // 2, "phrase": "never said"}
    report(f"{chat}/trace/", lambda: client.post(f"{chat}/trace/", never_said))


def report(name, load):
    walls, cpus = [], []
    for _ in range(RUNS):
        wall, cpu = time.perf_counter(), time.process_time()
        assert load().status_code == 200, name
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    wall, cpu = (statistics.median(times) * 1000 for times in (walls, cpus))
    print(f"{wall:6.0f} ms {cpu:6.0f} ms of CPU  {name}")


def main(folder):
    fresh = not Path(folder).exists()
    os.environ.pop("DATABASE_URL", None)
    os.environ.update(TIDYCHAT_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="chatapp.settings")
    django.setup()

    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.db import connection

    call_command("migrate", verbosity=0)
    if fresh:
        User.objects.create_superuser("admin")
        with connection.constraint_checks_disabled():
            fill_chats()
            fill_totals()
    measure()


if __name__ == "__main__":
    main(sys.argv[1])

"""The two databases' own full-text indexes: FTS5 on SQLite, and tsvector on PostgreSQL."""

import time
from collections.abc import Iterable, Sequence

from django.db import connection

from chatapp.jobs import queue
from chatapp.transcript.search.terms import Wanted

_SQLITE = """
    SELECT rowid FROM transcript_fulltext WHERE transcript_fulltext MATCH %s AND rowid < %s
    ORDER BY rowid DESC LIMIT %s
"""
# The `+ 0` stops the planner from walking everyone's entries in order, in hope of early matches.
_POSTGRESQL = """
    SELECT id FROM transcript_searchentry WHERE lexemes @@ %s::tsquery AND id + 0 < %s
    ORDER BY id + 0 DESC LIMIT %s
"""
_MERGE = "INSERT INTO transcript_fulltext (transcript_fulltext, rank) VALUES ('merge', %s)"
_PAGES_A_STEP = 50


def owned(owner_id: int, terms: Iterable[str]) -> str:
    """Each term starts with its owner, so a search never reads another person's entries."""
    prefix = f"{owner_id}x"
    return prefix + f" {prefix}".join(terms)


def matching(owner_id: int, wanted: Sequence[Wanted], *, before: int, limit: int) -> list[int]:
    """The ids of the entries that have all that is wanted, from the highest down."""
    # Terms hold only letters and digits, so none can end its quotes.
    sql, whole, start, either, both = (
        (_SQLITE, '"{}"', '"{}"*', " OR ", " AND ")
        if connection.vendor == "sqlite"
        else (_POSTGRESQL, "'{}'", "'{}':*", " | ", " & ")
    )

    def met(one: Wanted) -> str:
        forms = [(whole, term) for term in one.whole] + [(start, one.start)]
        ways = (form.format(owned(owner_id, [term])) for form, term in forms if term)
        return f"({either.join(ways)})"

    with connection.cursor() as cursor:
        cursor.execute(sql, [both.join(map(met, wanted)), before, limit])
        return [row[0] for row in cursor.fetchall()]


def purge_later() -> None:
    """FTS5 only marks an entry as deleted: its terms stay in the file until they are merged."""
    if connection.vendor == "sqlite":
        queue.enqueue_once(purge, lane="search")


def purge() -> None:
    """Merge the whole index, in steps short enough that other writers hardly wait."""
    pages = -_PAGES_A_STEP  # A negative number starts a merge of everything.
    with connection.cursor() as cursor:
        while True:
            changes, began = connection.connection.total_changes, time.monotonic()
            cursor.execute(_MERGE, [pages])
            if connection.connection.total_changes - changes < 2:
                return
            pages = _PAGES_A_STEP
            time.sleep(2 * (time.monotonic() - began))

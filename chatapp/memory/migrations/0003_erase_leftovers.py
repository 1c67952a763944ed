"""Erase what earlier deletions left in tool results, and in the events that ended facts."""

from typing import Any

from django.db import migrations
from django.db.models import Exists, OuterRef

from chatapp.transcript import parts
from compaction import messages, tools


def erase(apps: Any, schema_editor: Any) -> None:
    alias = schema_editor.connection.alias
    stored = apps.get_model("transcript", "Message").objects.using(alias)
    facts = apps.get_model("memory", "Fact").objects.using(alias)
    passages = apps.get_model("memory", "Passage").objects.using(alias)
    tombstones = stored.filter(status="deleted")
    for chat_id in set(tombstones.values_list("chat", flat=True)):
        deleted = set(tombstones.filter(chat=chat_id).values_list("pk", flat=True))
        rows = stored.filter(chat=chat_id, content__icontains='"tool_result"').order_by("pk")
        replies = [
            messages.Message(r.pk, r.depth, r.role, parts.load(r.content), r.created_at, r.tokens)
            for r in rows
        ]
        for reply in tools.purged(replies, deleted):
            stored.filter(pk=reply.id).update(content=parts.dump(reply.parts), tokens=reply.tokens)
            gone = [n for n, p in enumerate(reply.parts) if messages.part_text(p) == tools.ERASED]
            passages.filter(message=reply.id, part__in=gone).delete()
        stated = facts.filter(
            owner=OuterRef("owner"), key=OuterRef("key"), value=OuterRef("value"), retired=False
        )
        facts.filter(~Exists(stated), chat=chat_id, retired=True).update(
            subject="", value="", quote=""
        )


class Migration(migrations.Migration):
    dependencies = [("memory", "0002_attempt_filters")]

    operations = [migrations.RunPython(erase, migrations.RunPython.noop)]

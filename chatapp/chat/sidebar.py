"""A person's chats, a page at a time."""

from django.contrib.auth.models import User

PAGE = 40


def listing(owner: User, *, archived: bool = False, start: int = 0) -> dict[str, object]:
    # `in` lets SQLite use the index, which it will not do for a bare boolean.
    found = owner.chats.filter(archived__in=[archived]).order_by("-pinned", "-updated_at")
    chats = list(found.only("owner", "title", "pinned", "is_example")[start : start + PAGE + 1])
    more = start + PAGE if len(chats) > PAGE else None
    return {"chats": chats[:PAGE], "more": more, "archived": archived, "start": start}

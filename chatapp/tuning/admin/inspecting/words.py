"""The one gate to people's words: a permission, and a log of each time that it is used."""

from collections.abc import Iterable
from uuid import UUID

from django.http import HttpRequest

from chatapp.tuning.models.figures import Reading

#: A person's id and their chat's. A fact for all of their chats has no chat.
Whose = tuple[int | None, UUID | None]


def allowed(request: HttpRequest) -> bool:
    return request.user.has_perm("transcript.read_chat")


def log(request: HttpRequest, page: str, shown: Iterable[Whose]) -> None:
    Reading.objects.bulk_create(
        Reading(reader=request.user.get_username(), owner_id=owner, chat_id=chat, page=page)
        for owner, chat in dict.fromkeys(shown)
    )

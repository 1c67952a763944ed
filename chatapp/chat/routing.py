from typing import Any

from django.urls import path, re_path

from chatapp.chat.consumer import ChatConsumer
from chatapp.chat.socket_access import not_found

_consumer: Any = ChatConsumer.as_asgi()
_missing: Any = not_found

sockets: list[Any] = [path("ws/c/<uuid:chat_id>/", _consumer), re_path("", _missing)]

"""Sockets and replies run on the event loop; pages run on a limited number of threads."""

import os

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chatapp.settings")

# Every view is synchronous. Django's ASGI handler would give each request a new thread and a new
# database connection, and hold the whole of a streamed export in memory.
pages = get_wsgi_application()

from chatapp.chat.routing import sockets  # noqa: E402
from chatapp.lifespan import lifespan  # noqa: E402
from chatapp.operations.threads import Threads  # noqa: E402

application = ProtocolTypeRouter(
    {
        "http": Threads(pages),
        "websocket": URLRouter(sockets),
        "lifespan": lifespan,
    }
)

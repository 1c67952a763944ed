"""How the transcript tells the apps above it. Each is sent inside the change's transaction."""

from django.dispatch import Signal

#: Pages of this chat are out of date. Sends `chat`.
changed = Signal()
#: A message is about to be erased, and what was derived from it must go too. Sends `chat`
#: and `message`.
erasing = Signal()
#: Finished messages came in bulk, not turn by turn. Sends `chat`.
planted = Signal()
#: A reply's thumbs changed. Sends `message` and the `previous` rating.
rated = Signal()

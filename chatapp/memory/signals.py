"""How memory tells the apps above it."""

from django.dispatch import Signal

#: A turn's `manifest` is complete. Sent once for each reply, inside a transaction.
reviewed = Signal()

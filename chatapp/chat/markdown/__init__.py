"""Model replies as safe HTML: `render` for a whole reply, `Stream` for one still being written."""

from .document import render
from .stream import Frame, Stream

__all__ = ["Frame", "Stream", "render"]

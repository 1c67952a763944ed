"""A turn from start to end, and the pages that show it."""

"""Tidying: summarising the turns that leave the context, and moving the boundary past them."""

from compaction.tidying.breaker import breaker_open
from compaction.tidying.run import tidy

__all__ = ["breaker_open", "tidy"]

"""A chat's health after each turn, and whether it calls for a tidy."""

from compaction.health.triggers import review

__all__ = ["review"]

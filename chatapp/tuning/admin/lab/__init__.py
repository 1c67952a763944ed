"""Policies and replays in the admin."""

from chatapp.memory import presets
from chatapp.tuning.admin.lab import assignments, policies, replays

__all__ = ["assignments", "policies", "presets", "replays"]

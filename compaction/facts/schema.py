"""The kinds of fact."""

from collections.abc import Mapping
from typing import Literal

from compaction.policy import Policy

#: In the order in which they earn a place in every request.
_KINDS = {
    "instruction": "how the assistant should answer from now on, or whenever something comes up",
    "constraint": "a limit that must be respected: an allergy, a budget, a deadline, a ban",
    "preference": "what the user likes, dislikes or would rather have",
    "goal": "what the user is working towards",
    "decision": "a choice that has been settled",
    "identifier": "an exact name, number, address, path or version",
    "profile": "who the user is: name, work, home, family",
    "task": "something that remains to be done later",
}
_RANKS = {kind: rank for rank, kind in enumerate(_KINDS)}


def kinds(policy: Policy) -> Mapping[str, str]:
    return _KINDS | policy.extra_fact_kinds


def rank(kind: str) -> int:
    return _RANKS.get(kind, len(_RANKS))


def group(kind: str) -> Literal["preferences", "project", "other"]:
    if kind in ("instruction", "preference"):
        return "preferences"
    if kind in ("goal", "decision", "constraint", "identifier", "task"):
        return "project"
    return "other"

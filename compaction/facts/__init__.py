"""Facts: what a person said that should keep holding, with the words that they said it in."""

from compaction.facts.core import choose_core
from compaction.facts.ledger import apply
from compaction.facts.reading import read
from compaction.facts.schema import group, kinds
from compaction.facts.statements import typed

__all__ = ["apply", "choose_core", "group", "kinds", "read", "typed"]

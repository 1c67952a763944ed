"""Bringing back, word for word, the passages of tidied turns that a message needs."""

from compaction.recall.choosing import recall, search
from compaction.recall.further import relevant_facts
from compaction.recall.index import Index
from compaction.recall.passage import Passage, passages

__all__ = ["Index", "Passage", "passages", "recall", "relevant_facts", "search"]

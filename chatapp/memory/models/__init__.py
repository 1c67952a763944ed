from chatapp.memory.models.compactions import Attempt, Compaction
from chatapp.memory.models.facts import Fact, Forgotten
from chatapp.memory.models.manifests import Manifest, Prompt
from chatapp.memory.models.passages import Passage
from chatapp.memory.models.policies import Assignment, Policy
from chatapp.memory.models.state import Memory

__all__ = [
    "Assignment",
    "Attempt",
    "Compaction",
    "Fact",
    "Forgotten",
    "Manifest",
    "Memory",
    "Passage",
    "Policy",
    "Prompt",
]

"""Signs that a conversation is going badly, measured on its latest turns.

Only turns since the last tidy count, so the evidence for one tidy cannot start another.
"""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from compaction.corrections import is_correction
from compaction.facts import prose
from compaction.facts.schema import rank
from compaction.inputs import Setup
from compaction.memory import Fact, Trigger
from compaction.messages import Message, ToolUse
from compaction.outcomes import Signal
from compaction.policy import Policy
from compaction.recall.query import vector_of
from compaction.words import UNSPACED, terms

_UNIT = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
#: Short replies ("Done.", "You're welcome!") are alike in any healthy chat.
_LEAST_PAIRS = 15
_COMPARED_CHARACTERS = 8_000
_TOPIC_CHARACTERS = 200


def effective_window(tokens: int, setup: Setup) -> Signal:
    policy = setup.policy
    used = tokens / min(policy.effective_window, setup.model.window / 2)
    return _signal(Trigger.EFFECTIVE_WINDOW, used, policy.effective_window_threshold)


def repetition(replies: Sequence[Message], policy: Policy) -> Signal:
    """The least overlap between one reply and the next. Code is left out: edits repeat it."""
    pairs = [_word_pairs(reply.text) for reply in replies]
    overlap = 0.0
    if len(pairs) >= policy.signal_turns and min(map(len, pairs)) >= _LEAST_PAIRS:
        overlap = min(len(a & b) / len(a | b) for a, b in pairwise(pairs))
    return _signal(Trigger.REPETITION, overlap, policy.repetition_threshold, replies)


def corrections(questions: Sequence[Message], facts: Sequence[Fact], policy: Policy) -> Signal:
    correcting = [message for message in questions if is_correction(message.text)]
    words = {term for message in correcting for term in terms(message.text[:_COMPARED_CHARACTERS])}
    concerned = [f for f in facts if words and words.intersection(terms(f"{f.subject} {f.value}"))]
    threshold = policy.corrections_threshold
    return _signal(Trigger.CORRECTIONS, len(correcting), threshold, correcting, concerned)


def tool_loop(replies: Sequence[Message], policy: Policy) -> Signal:
    callers = defaultdict(list)
    for reply in replies:
        for part in reply.parts:
            if isinstance(part, ToolUse):
                callers[part.name, json.dumps(part.input, sort_keys=True)].append(reply)
    most: list[Message] = max(callers.values(), key=len, default=[])
    return _signal(Trigger.TOOL_LOOP, len(most), policy.tool_loop_threshold, most)


def drift(
    anchor: Sequence[Message], latest: Sequence[Message], facts: Sequence[Fact], setup: Setup
) -> Signal:
    """How far the latest turns are from those at the last tidy, or at the start."""
    texts = [" ".join(m.text[:_TOPIC_CHARACTERS] for m in turns) for turns in (anchor, latest)]
    then, now = (set(terms(text)) for text in texts)
    if not (then and now):
        distance = 0.0
    elif (old := vector_of(texts[0], setup.embedder)) is not None and (
        new := vector_of(texts[1], setup.embedder)
    ) is not None:
        distance = 1 - max(0.0, float(old @ new))
    else:
        # Two passages on one topic share only some of their words: a fifth is as good as all.
        distance = max(0.0, 1 - 5 * len(then & now) / min(len(then), len(now)))
    standing = [fact for fact in facts if fact.kind == "instruction"]
    asked = [message for message in latest if message.role == "user"]
    return _signal(Trigger.DRIFT, distance, setup.policy.drift_threshold, asked, standing)


def _word_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(_UNIT.findall(prose.blanked(text[:_COMPARED_CHARACTERS]).casefold())))


def _signal(
    trigger: Trigger,
    value: float,
    threshold: float,
    messages: Sequence[Message] = (),
    facts: Sequence[Fact] = (),
) -> Signal:
    if value < threshold:
        return Signal(trigger, round(value, 3), threshold, fired=False)
    ids = tuple(dict.fromkeys(message.id for message in messages))
    keys = tuple(fact.key for fact in sorted(facts, key=lambda f: (rank(f.kind), -f.depth)))
    return Signal(trigger, round(value, 3), threshold, True, ids, keys)

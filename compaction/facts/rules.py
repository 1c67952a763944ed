"""The model-free compactor's facts: the person's own sentences, chosen by rule and by embedding."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

from compaction.facts import cues, lasting, prose, revisions
from compaction.facts.ledger import Ledger
from compaction.facts.schema import rank
from compaction.facts.statements import Statement, statement
from compaction.inputs import History, Setup
from compaction.messages import Message
from compaction.summariser import reading

_CONTINUES = re.compile(
    r"(?:they|it|that|this|these|so|otherwise|instead|especially|even|no exceptions)\b[^?]*$",
    re.IGNORECASE,
)
#: The messages before a sentence that can show what its "it" stands for.
_CONTEXT = 2


@dataclass(frozen=True, slots=True)
class _Finding:
    source: Message
    before: tuple[Message, ...]
    start: int
    end: int
    stated: Statement | None
    revises: bool = False

    @property
    def words(self) -> str:
        return self.source.text[self.start : self.end]


def read(history: History, first: int, last: int, ledger: Ledger, setup: Setup) -> None:
    if first > last:
        return
    findings = _confirmed(list(_find(history, first, last, setup)), setup)
    for finding in _most_needed(_joined(findings, setup), setup):
        source, stated = finding.source, finding.stated
        if finding.revises and revisions.revise(finding.words, source, finding.before, ledger):
            continue
        if stated:
            ledger.set(stated.claim, source, "rule", revisions.earlier(stated, ledger, setup))


def _find(history: History, first: int, last: int, setup: Setup) -> Iterator[_Finding]:
    before: deque[Message] = deque(maxlen=_CONTEXT)
    for message in reading.messages(history, first - _CONTEXT, last):
        if message.role == "user" and message.depth >= first:
            yield from _in_message(message, tuple(before), setup.policy.quote_characters)
        before.append(message)


def _in_message(message: Message, before: tuple[Message, ...], longest: int) -> Iterator[_Finding]:
    text = message.text
    handover = cues.HANDOVER.search(text, 0, longest)
    for start, end in prose.spans(text[: handover.end()] if handover else text):
        if end - start <= longest:
            sentence = text[start:end]
            stated, revises = statement(sentence), revisions.may_revise(sentence.replace("’", "'"))
            if stated or revises or (start and _CONTINUES.match(sentence)):
                yield _Finding(message, before, start, end, stated, revises)


def _confirmed(findings: list[_Finding], setup: Setup) -> list[_Finding]:
    """Lets the embedding settle the unsure statements. Without it, only those with a cue stand."""
    policy = setup.policy
    unsure = [f for f in reversed(findings) if f.stated and f.stated.certainty != "sure"]
    unsure.sort(key=lambda f: bool(f.stated and f.stated.certainty == "possible"))
    sentences = list(dict.fromkeys(f.words for f in unsure))[: policy.embedded_sentences]
    margins = {}
    if setup.embedder:
        margins = dict(zip(sentences, lasting.margins(sentences, setup.embedder), strict=True))

    def stands(stated: Statement) -> bool:
        margin = margins.get(stated.claim.quote, 1)
        if stated.certainty == "possible":
            return stated.claim.quote in margins and margin >= policy.lasting_margin
        return stated.certainty == "sure" or margin >= policy.cued_margin

    return [f if not f.stated or stands(f.stated) else replace(f, stated=None) for f in findings]


def _joined(findings: list[_Finding], setup: Setup) -> list[_Finding]:
    """A preference that runs on into the next sentence is one fact, with one quote."""
    joined: list[_Finding] = []
    for finding in findings:
        last = joined[-1] if joined else None
        if last and last.stated and _runs_on(last, finding):
            quote = last.source.text[last.start : finding.end]
            if len(quote) <= setup.policy.quote_characters:
                stated = revisions.extended(last.stated, quote)
                joined[-1] = replace(last, end=finding.end, stated=stated)
                continue
        if finding.stated or finding.revises:
            joined.append(finding)
    return joined


def _runs_on(last: _Finding, finding: _Finding) -> bool:
    if not last.stated or last.stated.single or last.source is not finding.source:
        return False
    if last.source.text[last.end : finding.start] not in ("", " "):
        return False
    first, second = last.stated.claim, finding.stated
    if first.kind not in ("preference", "constraint", "instruction"):
        return False
    if not second:
        return not finding.revises
    if second.single:
        return False
    related = revisions.topic(first.quote) & revisions.topic(second.claim.quote)
    return second.claim.subject in ("prefers", "preference", "avoids", "cannot") or bool(related)


def _most_needed(findings: list[_Finding], setup: Setup) -> list[_Finding]:
    """Bounds the work on a huge import, in the order in which things were said."""
    most = setup.policy.facts_per_reading
    stating = [(rank(f.stated.claim.kind), -at) for at, f in enumerate(findings) if f.stated]
    revising = [at for at, finding in enumerate(findings) if not finding.stated]
    kept = {-at for _, at in sorted(stating)[:most]} | set(revising[-10 * most :])
    return [findings[at] for at in sorted(kept)]

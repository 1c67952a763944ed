"""Making summary lines, and keeping a summary within its share of the budget."""

from collections.abc import Iterable, Sequence

from compaction.budget import limits
from compaction.facts.ledger import digest
from compaction.inputs import Setup
from compaction.memory import Author, Line, Section
from compaction.quoting import one_line
from compaction.tokens import count
from compaction.words import terms

#: What a line and a section's heading cost beyond their words.
_LINE_TOKENS = 2
_HEADING_TOKENS = 5
#: The sections that give way, first to last.
_EXPENDABLE = (
    Section.ERRORS,
    Section.FIXES,
    Section.ARTEFACTS,
    Section.COURSE,
    Section.CONCEPTS,
    Section.NEXT_STEP,
    Section.OPEN_TASKS,
    Section.CURRENT_WORK,
    Section.INTENT,
)


def line(section: Section, text: str, sources: Iterable[int], author: Author) -> Line:
    text, cited = one_line(text), tuple(dict.fromkeys(sources))
    return Line(digest(section.value, text, cited), section, text, cited, author)


def room(setup: Setup) -> int:
    """The summary's share, by `tokens.count`."""
    return int(limits(setup).summary / setup.token_ratio)


def size(lines: Sequence[Line]) -> int:
    headings = len({line.section for line in lines}) * _HEADING_TOKENS
    return headings + sum(count(line.text) + _LINE_TOKENS for line in lines)


def merged(lines: Iterable[Line], new: Iterable[Line]) -> list[Line]:
    """In the order of the sections. A line that is already there is not added again."""
    kept = list(lines)
    seen = {line.text for line in kept}
    for added in new:
        if added.text not in seen:
            seen.add(added.text)
            kept.append(added)
    return sorted(kept, key=lambda line: list(Section).index(line.section))


def fitted(lines: Sequence[Line], tokens: int, most_quoted: int) -> list[Line]:
    """Lets lines go until the rest fit. A person's lines stay, whatever they cost."""
    kept = list(lines)
    while True:
        if size(kept) > tokens:
            spare = [line for line in kept if line.author != "person"]
        else:
            spare = [line for line in kept if line.author == "rule"]
            if len(spare) <= most_quoted:
                return kept
        if not spare or len(kept) == 1:
            return kept
        kept.remove(_least_needed(spare))


def _least_needed(lines: Sequence[Line]) -> Line:
    """The thinnest of the older lines in the section that can best spare one."""
    sections = [[line for line in lines if line.section == section] for section in _EXPENDABLE]
    fullest = max(sections[: _EXPENDABLE.index(Section.NEXT_STEP)], key=len)
    section = fullest if len(fullest) > 1 else next(filter(None, sections))
    older = section[: (len(section) + 1) // 2]
    return min(older, key=lambda line: len(set(terms(line.text))))

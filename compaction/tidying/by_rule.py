"""The model-free compactor's summary: it quotes the most telling exchanges, and invents nothing."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from compaction.corrections import is_correction
from compaction.facts.revisions import may_revise
from compaction.facts.statements import statement
from compaction.memory import Line, Section
from compaction.messages import File, Message
from compaction.redaction import REDACTED, redact
from compaction.tidying import lines, quotes
from compaction.tidying.job import Job
from compaction.tidying.topics import topics
from compaction.words import terms

_WORDING = {
    "began": ("Began with: “{}”", "开头：“{}”"),
    "asked": ("Asked: “{}”", "问：“{}”"),
    "said": ("Said: “{}”", "说：“{}”"),
    "reply": (" Reply: “{}”", " 答：“{}”"),
    "corrected": ("Corrected: “{}”", "更正：“{}”"),
    "error": ("Met: “{}”", "报错：“{}”"),
    "topics": ("Talked about: {}", "聊到：{}"),
    "files": ("Files: {}", "文件：{}"),
}
_ERROR = re.compile(
    r"(?m)^.{0,40}?\b(?:\w{0,40}(?:Error|Exception)|ERROR|FATAL|error|fatal|panic): .+"
)
_FILE_NAME = re.compile(
    r"(?<![\w/.-])[\w/-]{1,80}\.(?:py|tsx?|jsx|go|rs|java|rb|cpp|sql|sh|html|css|json|ya?ml|toml|md|csv)\b"
)
#: Of each stretch only this many messages are looked at, so that a huge import stays quick.
_SAMPLE = 24
_SCANNED = 20_000
_HAN = re.compile(r"[\u4e00-\u9fff]")
_MOST_FILES = 5
#: A quote's length in characters follows the summary's room in tokens, within these bounds.
_QUOTE_RANGE = (70, 160)
_LINE_TOKENS = 40
#: A sentence that weighs less is small talk.
_LEAST_WEIGHT = 3
_FEWEST_PLACES = 3
_MOST_TOPICS = 8
_TOPIC_CHARACTERS = 2_000


@dataclass(frozen=True, slots=True)
class _Exchange:
    question: Message
    reply: Message | None
    #: The person's sentences, less those that the facts hold.
    sentences: list[str]
    #: A fact can be replaced later, and the reply's echo of it would then be wrong.
    states_fact: bool


def summarise(job: Job, first: int, last: int, summary: Sequence[Line]) -> list[Line]:
    """Adds lines for the messages `first` to `last`."""
    if first > last:
        return list(summary)
    room, most = lines.room(job.setup), job.setup.policy.quoted_lines
    places = max(_FEWEST_PLACES, min(most, room // _LINE_TOKENS))
    turns = (last - first) // 2 + 1
    # New turns get their share of the lines, and never so few that the summary stands still.
    share = max(places // 3, places * (last - first + 1) // (last + 1))
    stretches = min(turns, share)
    edges = [first + 2 * (turns * at // stretches) for at in range(stretches)]
    writer = _Writer(job, min(max(room // 3, _QUOTE_RANGE[0]), _QUOTE_RANGE[1]))
    history = job.snapshot.history
    samples = [
        history.between(start, min(end, start + _SAMPLE) - 1)
        for start, end in pairwise([*edges, last + 1])
    ]
    # The opening request is sent anyway, so a small summary spends no line on it.
    opening = first == 0 and places > _FEWEST_PLACES
    new = list(writer.topics([message for sample in samples for message in sample]))
    for at, sample in enumerate(samples):
        new += writer.stretch(sample, opening=opening and not at)
    if not (new or summary):
        new += writer.anything(samples[0])
    return lines.fitted(lines.merged(summary, new), room, most)


@dataclass(frozen=True, slots=True)
class _Writer:
    job: Job
    characters: int

    def stretch(self, messages: Sequence[Message], *, opening: bool) -> Iterator[Line]:
        exchanges = list(self._exchanges(messages))
        themes = Counter(
            term for m in messages for term in set(terms(self._text(m)[:_TOPIC_CHARACTERS]))
        )
        themes.update(2 * terms(self.job.focus))
        focus = set(terms(self.job.focus))

        def worth(exchange: _Exchange) -> tuple[int, float]:
            sentence = quotes.best(exchange.sentences, themes)
            return len(focus.intersection(terms(sentence))), quotes.weight(sentence, themes)

        spoken = [exchange for exchange in exchanges if worth(exchange)[1] >= _LEAST_WEIGHT]
        if opening and spoken and spoken[0] is exchanges[0]:
            yield self._exchange(spoken.pop(0), themes, Section.INTENT)
        if spoken:
            chosen = max(spoken, key=worth)
            corrects = is_correction(chosen.question.text)
            yield self._exchange(chosen, themes, Section.FIXES if corrects else Section.COURSE)
        yield from self._errors(messages)
        yield from self._files(messages)

    def topics(self, messages: Sequence[Message]) -> Iterator[Line]:
        exchanges = list(self._exchanges(messages))
        texts = [
            (" ".join(e.sentences), self._text(e.reply)[:_TOPIC_CHARACTERS] if e.reply else "")
            for e in exchanges
        ]
        if len(found := topics(texts, _MOST_TOPICS)) > 1:
            sources = [exchanges[at].question for at in found.values()]
            text = _wording("topics", sources[0]).format(", ".join(found))
            yield lines.line(Section.CONCEPTS, text, (m.id for m in sources), "rule")

    def anything(self, messages: Sequence[Message]) -> Iterator[Line]:
        """For a stretch of small talk, or of nothing but facts."""
        for message in messages:
            if said := [s for s in self._sentences(message) if not _holds_fact(s)]:
                verb = "said" if message.role == "user" else "reply"
                text = self._quote(verb, quotes.best(said, Counter()), message)
                yield lines.line(Section.COURSE, text, [message.id], "rule")
                return

    def _exchanges(self, messages: Sequence[Message]) -> Iterator[_Exchange]:
        for message, following in zip(messages, [*messages[1:], None], strict=False):
            if message.role == "user":
                said = self._sentences(message)
                plain = [sentence for sentence in said if not _holds_fact(sentence)]
                reply = following if following and following.role == "assistant" else None
                yield _Exchange(message, reply, plain, len(plain) < len(said))

    def _exchange(self, exchange: _Exchange, themes: Counter[str], section: Section) -> Line:
        sentence = quotes.best(exchange.sentences, themes)
        verb = "asked" if sentence.endswith(("?", "？")) else "said"
        verb = {Section.INTENT: "began", Section.FIXES: "corrected"}.get(section, verb)
        text, sources = self._quote(verb, sentence, exchange.question), [exchange.question.id]
        if exchange.reply and section != Section.INTENT and self._stands(exchange):
            said = self._sentences(exchange.reply)
            if answer := quotes.answer(sentence, said, themes, self.job.setup.embedder):
                text += self._quote("reply", answer, exchange.question)
                sources.append(exchange.reply.id)
        return lines.line(section, text, sources, "rule")

    def _stands(self, exchange: _Exchange) -> bool:
        """Whether the reply is safe to quote: it echoes no fact, and was not corrected."""
        depth = exchange.question.depth + 2
        following = self.job.snapshot.history.between(depth, min(depth, self.job.read_through))
        return not exchange.states_fact and not any(is_correction(m.text) for m in following)

    def _errors(self, messages: Sequence[Message]) -> Iterator[Line]:
        for message in reversed(messages):
            if message.role == "user" and (found := _ERROR.findall(self._text(message))):
                text = self._quote("error", found[-1].strip(), message)
                yield lines.line(Section.ERRORS, text, [message.id], "rule")
                return

    def _files(self, messages: Sequence[Message]) -> Iterator[Line]:
        named: dict[str, Message] = {}
        for message in messages:
            attached = [part.name for part in message.parts if isinstance(part, File)]
            for name in attached + _FILE_NAME.findall(self._text(message)):
                if len(named) < _MOST_FILES:
                    named.setdefault(redact(name, self.job.snapshot.forgotten), message)
        if named:
            text = _wording("files", messages[0]).format(", ".join(named))
            yield lines.line(Section.ARTEFACTS, text, (m.id for m in named.values()), "rule")

    def _quote(self, verb: str, sentence: str, message: Message) -> str:
        return _wording(verb, message).format(quotes.shortened(sentence, self.characters))

    def _sentences(self, message: Message) -> list[str]:
        found = quotes.candidates(self._text(message))
        return [s for s in found if REDACTED not in s and not _ERROR.match(s)]

    def _text(self, message: Message) -> str:
        return redact(message.text, self.job.snapshot.forgotten)[:_SCANNED]


def _wording(verb: str, message: Message) -> str:
    return _WORDING[verb][bool(_HAN.search(message.text, 0, _SCANNED))]


def _holds_fact(sentence: str) -> bool:
    stated = statement(sentence)
    return bool(stated and stated.certainty == "sure" and stated.claim.kind != "goal") or (
        may_revise(sentence) and len(terms(sentence)) < 4
    )

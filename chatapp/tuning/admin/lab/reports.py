"""A replay's findings, shaped for its page and for a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header

from chatapp.tuning.admin.inspecting import words
from chatapp.tuning.admin.lab import fields
from chatapp.tuning.lab.findings import Findings, Miss
from chatapp.tuning.lab.samples import Words
from chatapp.tuning.models.replays import Contender, Replay, Sample
from compaction.chatfile import Probe

#: A spreadsheet would read these as a formula, a number or a date.
_NOT_TEXT = re.compile(r"\s|[=+\-@＝＋－＠\d.($]|(?i:true|false)$")


@dataclass(frozen=True)
class MissedProbe:
    chat: str
    number: int
    turns_ago: int | None
    by: list[str]
    #: Only for those who may read chats.
    probe: Probe | None


def name(contender: Contender) -> str:
    """In a sweep the policy is the same throughout, so the value alone names it."""
    changes = [f"{fields.label(k)} {fields.shown(v)}" for k, v in contender.changes.items()]
    return ", ".join(changes) or str(contender)


def charts(findings: Findings) -> dict[str, Any]:
    return {
        "priced": findings.priced,
        "contenders": [
            {
                "name": name(score.contender),
                "baseline": score.contender.baseline,
                "outlay": findings.outlay(score),
                "kept": score.result.kept,
                "best": score.best,
                "tidies": score.tidies,
            }
            for score in findings.scores
        ],
        "retention": asdict(findings.retention),
        "accuracy": asdict(findings.accuracy),
    }


def missed(request: HttpRequest, replay: Replay, misses: Sequence[Miss]) -> Iterator[MissedProbe]:
    """The one place where a replay's words are let out."""
    places = {pk: n for n, pk in enumerate(replay.samples.values_list("pk", flat=True), 1)}
    samples = Sample.objects.select_related("chat").defer("upload")
    for pk, of_sample in groupby(misses, key=lambda miss: miss.sample_id):
        if not (sample := samples.filter(pk=pk).first()):
            continue
        probes = Words(sample).probes if _reads(request, sample) else ()
        for miss in of_sample:
            yield MissedProbe(
                chat=str(sample.chat or f"Chat {places[pk]} of the file"),
                number=miss.number + 1,
                turns_ago=miss.turns_ago,
                by=list(map(name, miss.by)),
                probe=probes[miss.number] if probes else None,
            )


def _reads(request: HttpRequest, sample: Sample) -> bool:
    if allowed := words.allowed(request):
        owner = sample.chat.owner_id if sample.chat else None
        words.log(request, f"Missed probes of replay {sample.replay_id}", [(owner, sample.chat_id)])
    return allowed


def scores_table(findings: Findings) -> Iterator[Sequence[object]]:
    yield [
        *("Contender", "Policy", "Best trade-off", "Chats", "Turns", "Probes", "Kept", "Misled"),
        *("Answered right", "Dollars per 100 turns", "Tokens per turn", "Tidies per 100 turns"),
        *(f"Kept, {band} turns ago" for band in findings.retention.bands),
    ]
    for score, by_age in zip(findings.scores, findings.retention.shares, strict=True):
        result, contender = score.result, score.contender
        yield [
            *(name(contender), "baseline" if contender.baseline else str(contender.policy)),
            *("yes" if score.best else "no", result.chats, result.turns, len(result.probes)),
            *(result.kept, result.misled, score.accuracy, score.cost, score.tokens, score.tidies),
            *by_age,
        ]


def missed_table(rows: Iterable[MissedProbe]) -> Iterator[Sequence[object]]:
    yield ["Chat", "Probe", "Turns ago", "Missed by", "Question", "Expected"]
    for row in rows:
        said = (row.probe.question, " | ".join(row.probe.expect)) if row.probe else ("", "")
        yield [row.chat, row.number, row.turns_ago, " | ".join(row.by), *said]


def download(filename: str, table: Iterable[Sequence[object]]) -> HttpResponse:
    response = HttpResponse(
        # Without the mark, Excel does not take the file for UTF-8.
        "\N{BYTE ORDER MARK}",
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, filename)},
    )
    csv.writer(response, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in table)
    return response


def _cell(value: object) -> object:
    if isinstance(value, str) and _NOT_TEXT.match(value):
        return f"'{value}"
    return round(value, 6) if isinstance(value, float) else value

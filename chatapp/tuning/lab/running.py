"""The job that works through a replay. Each finished run is stored, so it can begin again."""

from dataclasses import dataclass
from decimal import Decimal

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, QuerySet

from chatapp.accounts.refusal import Refused
from chatapp.jobs import queue
from chatapp.llm import catalog, embedding, ledger
from chatapp.llm.errors import ModelError, Problem
from chatapp.memory import stored
from chatapp.tuning.lab import bench, contenders, process, spending
from chatapp.tuning.lab.samples import Words
from chatapp.tuning.models.replays import Contender, Replay, Run, Sample
from compaction import chatfile
from compaction.replay import Result
from compaction.request import Completion, Request
from compaction.tokens import count

Status = Replay.Status

# One lane, so that replays never take more than one core between them.
_LANE = "replays"


class _Stopped(Exception):
    """The replay was cancelled or deleted."""


class _ChatGone(Exception):
    """Its owner deleted it meanwhile."""


@transaction.atomic
def start(replay: Replay, cap: Decimal | None = None) -> None:
    """Start it, or go on from where it stopped."""
    idle = Replay.objects.filter(pk=replay.pk).exclude(status__in=[*Replay.ACTIVE, Status.DONE])
    if idle.update(status=Status.WAITING, problem="", cap=replay.cap if cap is None else cap):
        queue.enqueue(work, lane=_LANE, replay_id=replay.pk)


def cancel(replay: Replay) -> None:
    _active(replay.pk).update(status=Status.CANCELLED)


def notice_failure(replay: Replay) -> None:
    """A job that has used up its attempts cannot say so itself."""
    jobs = queue.unfinished(work, lane=_LANE).filter(arguments__replay_id=replay.pk)
    if replay.active and not jobs.exists():
        problem = "It broke off several times. The server's log says why."
        _active(replay.pk).filter(~Exists(jobs)).update(status=Status.FAILED, problem=problem)
        replay.refresh_from_db()


def work(replay_id: int) -> None:
    if not _active(replay_id).update(status=Status.RUNNING):
        return
    running = Replay.objects.filter(pk=replay_id, status=Status.RUNNING)
    try:
        for replay in running.all():
            _run_all(replay)
    except _Stopped:
        pass
    except _ChatGone:
        queue.enqueue(work, lane=_LANE, replay_id=replay_id)
    except spending.CapReached:
        running.update(status=Status.CAPPED)
    except Refused as refusal:
        running.update(status=Status.FAILED, problem=str(refusal))
    except ModelError as error:
        # Going on with the model-free compactor would give figures for a policy not under test.
        running.update(status=Status.FAILED, problem=str(error.problem.label))
    else:
        running.update(status=Status.DONE, progress=1)


def _active(replay_id: int) -> QuerySet[Replay]:
    return Replay.objects.filter(pk=replay_id, status__in=Replay.ACTIVE)


def _run_all(replay: Replay) -> None:
    """Chat by chat, so that a replay that stops early has compared like with like."""
    field = list(replay.contenders.select_related("policy"))
    finished = set(Run.objects.filter(contender__replay=replay).values_list("sample", "contender"))
    weights = {pk: turns + 1 for pk, turns in replay.samples.values_list("pk", "turns")}
    whole, done = sum(weights.values()) * len(field), sum(weights[pk] for pk, _ in finished)
    with process.started() as line:
        for pk, weight in weights.items():
            waiting = [each for each in field if (pk, each.pk) not in finished]
            if not waiting or not (sample := Sample.objects.filter(pk=pk).first()):
                continue
            chat = _with_probes(sample, line)
            for contender in waiting:
                _Host(replay, sample, contender, done / whole, weight / whole).run(chat, line)
                done += weight


def _with_probes(sample: Sample, line: process.Line) -> chatfile.Chat:
    words = Words(sample)
    if sample.blanks is None:
        sample.blanks = line.run(bench.choose_blanks, words.messages, host=None)
        Sample.objects.filter(pk=sample.pk).update(blanks=sample.blanks)
    return words.chat


@dataclass
class _Host:
    """This side of one run: `bench` calls back `report`, `summarise` and `answer`."""

    replay: Replay
    sample: Sample
    contender: Contender
    #: The replay's progress before this run, and this run's share of it.
    before: float
    share: float

    def __post_init__(self) -> None:
        policy = contenders.policy_of(self.contender)
        self.setup = contenders.setup_for(policy, use_model=self.replay.use_model)
        self.tidy_model = catalog.tidy_name(policy)

    def run(self, chat: chatfile.Chat, line: process.Line) -> None:
        use_model = self.replay.use_model
        order = bench.Order(
            chat=chat,
            setup=self.setup,
            baseline=self.contender.baseline,
            pinned_prompt=self._pinned_prompt(),
            embedding_model=settings.EMBEDDING_MODEL if embedding.embedder() else "",
            summariser_window=catalog.model(self.tidy_model).window if use_model else None,
            ask_probes=self.replay.ask_probes,
        )
        result, answers = line.run(bench.run, order, host=self)
        cost = self._cost(result)
        with transaction.atomic():
            self.report(1)
            Run.objects.get_or_create(
                sample=self.sample,
                contender=self.contender,
                defaults={"result": stored.dump(result), "answers": answers, "cost": cost},
            )

    def report(self, fraction: float) -> None:
        self._check()
        Replay.objects.filter(pk=self.replay.pk).update(
            progress=self.before + fraction * self.share
        )

    def summarise(self, request: Request) -> Completion:
        self._check()
        return spending.complete(self.replay, request, self.tidy_model)

    def answer(self, request: Request) -> str:
        self._check()
        try:
            return spending.complete(self.replay, request, self.setup.model.name).text
        except ModelError as error:
            # The full history can outgrow the window, which is a result and no fault.
            if error.problem != Problem.TOO_LONG:
                raise
            return ""

    def _check(self) -> None:
        if not Replay.objects.filter(pk=self.replay.pk, status=Status.RUNNING).exists():
            raise _Stopped
        if not Sample.objects.filter(pk=self.sample.pk).exists():
            raise _ChatGone

    def _pinned_prompt(self) -> str:
        """On a stored chat, filler of the same length.

        Guesses written into the prompt would count as kept when right, and so reveal the chat.
        """
        prompt = self.setup.policy.pinned_prompt
        return " ".join(["ok"] * count(prompt)) if self.sample.chat_id else prompt

    def _cost(self, result: Result) -> float:
        """Of the turns' input and the summariser's work. Replies cost every contender the same."""
        typical = max(1, result.usage.context // max(1, result.turns))
        turns = ledger.cost(self.setup.model.name, result.usage, context=typical)
        return float(turns + ledger.cost(self.tidy_model, result.summariser_usage, context=1))

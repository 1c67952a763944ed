"""Runs of the replay lab. Of a stored chat they hold numbers and references, never words."""

from django.conf import settings
from django.db import models
from django.urls import reverse

from chatapp.memory.models import Policy
from chatapp.transcript.models import Chat


class Replay(models.Model):
    """Some chats, each run through some contenders."""

    class Status(models.TextChoices):
        ESTIMATED = "estimated", "Not started"
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        CANCELLED = "cancelled"
        CAPPED = "capped", "Stopped at the cap"
        FAILED = "failed"

    ACTIVE = (Status.WAITING, Status.RUNNING)

    status = models.CharField(max_length=10, choices=Status, default=Status.ESTIMATED)
    problem = models.CharField(max_length=300, blank=True)
    uploaded = models.BooleanField(default=False, help_text="Its chats came from a file.")
    chats = models.PositiveIntegerField(default=0, help_text="Those deleted since included.")
    swept_field = models.CharField(max_length=60, blank=True)
    use_model = models.BooleanField(default=False, help_text="A real model writes the summaries.")
    ask_probes = models.BooleanField(default=False, help_text="A real model answers the probes.")
    estimate = models.DecimalField(max_digits=16, decimal_places=8, default=0)
    cap = models.DecimalField(max_digits=10, decimal_places=2, default=0)
    spent = models.DecimalField(max_digits=16, decimal_places=8, default=0)
    progress = models.FloatField(default=0, help_text="From 0 to 1.")
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Replay {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("admin:tuning_replay_change", args=[self.pk])

    @property
    def active(self) -> bool:
        return self.status in self.ACTIVE


class Contender(models.Model):
    """A policy under test, or a baseline that has a policy's budget and model."""

    class Baseline(models.TextChoices):
        FULL = "full", "Full history"
        WINDOW = "window", "Sliding window"
        SUMMARY = "summary", "Summary alone"

    replay = models.ForeignKey(Replay, models.CASCADE, related_name="contenders")
    policy = models.ForeignKey(Policy, models.CASCADE, related_name="+")
    changes = models.JSONField(default=dict, help_text="The swept field, with its value.")
    baseline = models.CharField(max_length=10, choices=Baseline, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        if self.baseline:
            return self.get_baseline_display()
        return ", ".join([str(self.policy), *(f"{k} = {v}" for k, v in self.changes.items())])


class Sample(models.Model):
    """One chat of a replay: a stored one as far as it then went, or a line of the file."""

    replay = models.ForeignKey(Replay, models.CASCADE, related_name="samples")
    chat = models.ForeignKey(Chat, models.CASCADE, null=True, related_name="+")
    segment = models.PositiveIntegerField(default=0)
    depth = models.IntegerField(default=-1)
    upload = models.TextField(blank=True, help_text="The chat as JSON, if it is not a stored one.")
    turns = models.PositiveIntegerField(default=0)
    tokens = models.PositiveBigIntegerField(default=0)
    blanks = models.JSONField(null=True, help_text="Where each generated probe stands.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Sample {self.pk}"


class Run(models.Model):
    """What one contender made of one sample. A replay that is resumed skips these."""

    sample = models.ForeignKey(Sample, models.CASCADE, related_name="runs", db_index=False)
    contender = models.ForeignKey(Contender, models.CASCADE, related_name="runs")
    result = models.JSONField()
    answers = models.JSONField(default=list, help_text="Whether each answer was right.")
    cost = models.FloatField(help_text="In dollars, at the prices of the day.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sample", "contender"], name="run_once")]

    def __str__(self) -> str:
        return f"Run {self.pk}"

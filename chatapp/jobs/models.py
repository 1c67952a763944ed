from django.db import models


class Job(models.Model):
    """A function call that must happen even if a process dies. It is deleted once it has."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        FAILED = "failed"

    function = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    lane = models.CharField(
        max_length=100, db_index=True, help_text="Jobs in one lane run one at a time."
    )
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    lease_until = models.DateTimeField(
        db_index=True, help_text="Past this time the job is handed to a worker again."
    )
    held = models.BooleanField(default=False, help_text="It may not run before that time.")
    error = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["lane"], condition=models.Q(status="running"), name="one_running_per_lane"
            )
        ]

    def __str__(self) -> str:
        return f"{self.function} in {self.lane}"

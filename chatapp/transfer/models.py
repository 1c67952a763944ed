from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils.functional import cached_property

from chatapp.transfer.importing import Report


def folder(owner_id: int) -> Path:
    """Where a person's uploaded exports wait to be imported."""
    return Path(settings.DATA_DIR, "imports", str(owner_id))


class Import(models.Model):
    """An uploaded export, and how far it has got. Deleting it stops it."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        ENDED = "ended"

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="imports")
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    language = models.CharField(max_length=20, help_text="In which its problems are written.")
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    progress = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Import {self.pk}"

    @property
    def path(self) -> Path:
        return folder(self.owner_id) / str(self.pk)

    @cached_property
    def report(self) -> Report:
        return Report(**self.progress)

"""What the admin keeps for itself: running totals, and who read whose words. Neither has text."""

from django.conf import settings
from django.db import models

from chatapp.memory.models import Policy


class Total(models.Model):
    """One day's count of one thing under one policy version. It outlives the chats it counts."""

    example = models.BooleanField(help_text="It counts example traffic.")
    day = models.DateField(help_text="In UTC.")
    policy = models.ForeignKey(Policy, models.CASCADE, related_name="+")
    measure = models.CharField(max_length=30)
    detail = models.CharField(max_length=50, blank=True)
    amount = models.BigIntegerField()

    class Meta:
        default_permissions = ()
        permissions = [("view_dashboard", "Can view the dashboard")]
        constraints = [
            models.UniqueConstraint(
                fields=["example", "day", "policy", "measure", "detail"], name="one_total_a_day"
            )
        ]

    def __str__(self) -> str:
        return f"Total {self.pk}"


class Reading(models.Model):
    """Someone was shown a person's words. The entry outlives the chat and both accounts."""

    reader = models.CharField(max_length=150, db_index=True)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    chat_id = models.UUIDField("chat", null=True, db_index=True)
    page = models.CharField(max_length=100)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        default_permissions = ["view"]
        verbose_name_plural = "reading log"

    def __str__(self) -> str:
        return f"Reading {self.pk}"

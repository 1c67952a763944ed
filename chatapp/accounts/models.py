import secrets
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.models import Group
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone


class Profile(models.Model):
    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="profile"
    )
    instructions = models.TextField(blank=True, help_text="Pinned in each of this person's chats.")

    def __str__(self) -> str:
        return f"Profile of {self.user}"


class Quota(models.Model):
    """A person's own quota counts first, then the largest of their groups', then the default."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, verbose_name="person"
    )
    group = models.OneToOneField(
        Group, models.CASCADE, null=True, blank=True, help_text="Each member gets the whole amount."
    )
    dollars = models.DecimalField(
        "dollars a day",
        max_digits=10,
        decimal_places=2,
        validators=[MinValueValidator(0)],
        help_text="Replies, tidies and titles all count.",
    )

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(user__isnull=True, group__isnull=False)
                | Q(user__isnull=False, group__isnull=True),
                name="quota_for_person_or_group",
                violation_error_message="Choose either a person or a group.",
            )
        ]

    def __str__(self) -> str:
        return f"Quota of {self.user or self.group}"


def new_token() -> str:
    return secrets.token_urlsafe(32)


def in_a_week() -> datetime:
    return timezone.now() + timedelta(days=7)


class Invitation(models.Model):
    """A link that creates one account. It is deleted when it is used."""

    token = models.CharField(max_length=50, unique=True, default=new_token, editable=False)
    note = models.CharField("for", max_length=200, help_text="Only administrators see this.")
    groups = models.ManyToManyField(Group, blank=True, help_text="The account joins these.")
    expires_at = models.DateTimeField(default=in_a_week)
    first_administrator = models.BooleanField(default=False, editable=False)

    def __str__(self) -> str:
        return f"Invitation for {self.note}"

    @property
    def path(self) -> str:
        return reverse("join", args=[self.token])

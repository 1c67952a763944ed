from django.conf import settings as django_settings
from django.contrib.auth.models import Group
from django.db import models
from django.utils.functional import cached_property

from compaction import policy


class Policy(models.Model):
    """One version of a named policy. It is never changed: saving makes the next version."""

    name = models.CharField(max_length=60)
    version = models.PositiveIntegerField()
    settings = models.JSONField()
    note = models.CharField(max_length=200, blank=True)
    created_by = models.ForeignKey(
        django_settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "policies"
        constraints = [models.UniqueConstraint(fields=["name", "version"], name="one_per_version")]

    def __str__(self) -> str:
        return f"{self.name} v{self.version}"

    @cached_property
    def value(self) -> policy.Policy:
        return policy.Policy.model_validate(self.settings)


class Assignment(models.Model):
    """Who gets the latest version of a policy."""

    group = models.OneToOneField(
        Group,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        help_text="Empty sets the default. For a person in several groups, the newest one counts.",
    )
    policy_name = models.CharField(max_length=60)

    def __str__(self) -> str:
        return f"{self.policy_name} for {self.group or 'everyone else'}"

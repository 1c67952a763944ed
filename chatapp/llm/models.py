from decimal import Decimal
from typing import Any

from django.conf import settings
from django.core.validators import MinValueValidator
from django.db import models
from django.utils import timezone

from compaction.request import Usage


def _rate(help_text: str, **options: Any) -> models.DecimalField[Decimal, Decimal]:
    return models.DecimalField(
        max_digits=10,
        decimal_places=4,
        validators=[MinValueValidator(0)],
        help_text=help_text,
        **options,
    )


class Price(models.Model):
    """What a model costs. A model with no row is free."""

    model = models.CharField(max_length=200, unique=True)
    input = _rate("Dollars for a million input tokens that are not cached.")
    output = _rate("Dollars for a million output tokens, thinking included.")
    cache_read = _rate("Dollars for a million tokens read from the cache.")
    cache_write = _rate("Dollars for a million tokens written to the cache.")
    long_context_above = models.PositiveIntegerField(
        null=True, blank=True, help_text="Requests with more input tokens than this cost more."
    )
    long_context_factor = _rate("How many times more such a request costs.", default=Decimal(1))

    class Meta:
        ordering = ["model"]

    def __str__(self) -> str:
        return self.model

    def cost(self, usage: Usage, context: int | None = None) -> Decimal:
        """In dollars. When `usage` sums several requests, `context` is the size of one."""
        dollars = (
            usage.input * self.input
            + usage.output * self.output
            + usage.cache_read * self.cache_read
            + usage.cache_write * self.cache_write
        ) / 1_000_000
        if self.long_context_above and (context or usage.context) > self.long_context_above:
            return dollars * self.long_context_factor
        return dollars


class Purpose(models.TextChoices):
    REPLY = "reply"
    TIDY = "tidy"
    FACTS = "facts"
    TITLE = "title"
    REPLAY = "replay"
    DOCTOR = "doctor"


class Spend(models.Model):
    """One line of the ledger. It outlives its chat and its person, and holds no text."""

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        null=True,
        blank=True,
        on_delete=models.SET_NULL,
        related_name="spends",
        db_index=False,
    )
    chat_id = models.UUIDField(null=True, blank=True, db_index=True)
    purpose = models.CharField(max_length=20, choices=Purpose)
    model = models.CharField(max_length=200)
    input_tokens = models.PositiveIntegerField(default=0)
    cache_read_tokens = models.PositiveIntegerField(default=0)
    cache_write_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    cost = models.DecimalField(max_digits=16, decimal_places=8, help_text="In dollars.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        verbose_name_plural = "spending"
        indexes = [models.Index(fields=["user", "created_at"], name="spend_by_person_and_time")]

    def __str__(self) -> str:
        return f"{self.purpose} by {self.model}"

"""The policies that a new instance starts with."""

from typing import Any

from django.apps import AppConfig
from django.apps import apps as installed
from django.apps.registry import Apps
from django.db.models.signals import post_migrate
from django.dispatch import receiver

from chatapp.memory.policies import DEFAULT
from compaction.policy import Policy

#: Switches off all but the summary and the recent turns, as most chat products work.
SUMMARY_ALONE: dict[str, Any] = {
    "soft_threshold": 0.8,
    "dense_discount": 0,
    "pause_threshold": 1,
    "health_triggers": False,
    "keep_recent_turns": 1_000,
    "recent_share": 0.32,
    "summary_share": 0.2,
    "opening_tokens": 0,
    "facts_share": 0,
    "further_facts_share": 0,
    "facts_every_turns": 1_000,
    "facts_prompt": 'Leave "facts" empty: the notes are all that is kept.',
    "reminder_facts": 0,
    "recall": False,
    "restored_items": 0,
    "tool_rounds": 0,
    "mask_searches_at": 1,
    "mask_logs_at": 1,
    "mask_files_at": 1,
    "mask_code_at": 1,
}

PRESETS: dict[str, tuple[str, Policy]] = {
    DEFAULT: ("The defaults: a small context, with facts and recall.", Policy()),
    "thrifty": (
        "Half the context, and less recall. For everyday questions.",
        Policy(budget=12_000, keep_recent_turns=3, recall_tokens=1_200, restored_items=2),
    ),
    "long memory": (
        "Twice the context, and more recall. For projects that run for weeks.",
        Policy(
            budget=48_000,
            keep_recent_turns=8,
            facts_share=0.15,
            summary_share=0.15,
            recall_tokens=6_000,
            quoted_lines=40,
        ),
    ),
    "summarise near the limit": (
        "For comparison: one summary at 80,000 tokens, with no facts or recall.",
        Policy(budget=100_000, window_share=1, **SUMMARY_ALONE),
    ),
}


@receiver(post_migrate)
def install(*, app_config: AppConfig, using: str, apps: Apps = installed, **_: object) -> None:
    """Add each preset whose name is free. One that has been edited is left alone."""
    if app_config.label != "memory":
        return
    try:
        stored = apps.get_model("memory", "Policy").objects.using(using)
    except LookupError:  # Only another app's tables were asked for.
        return
    for name, (note, value) in PRESETS.items():
        if not stored.filter(name=name).exists():
            stored.create(name=name, version=1, settings=value.model_dump(mode="json"), note=note)

import asyncio
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.db.models.signals import post_migrate
from django.dispatch import receiver
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

pytest_plugins = ["tests.loopback.fixtures", "tests.live", "tests.chromium"]


@receiver(post_migrate)
def _restore_prices(app_config, **_):
    """A transactional test ends by emptying every table, of what migrations put there too."""
    if app_config.label == "llm" and not app_config.get_model("Price").objects.exists():
        migration = import_module("chatapp.llm.migrations.0001_initial")
        migration.add_prices(apps, connection.schema_editor())


@pytest.fixture
def on_a_loop():
    """On a loop of its own: a browser test may have left one running in this thread."""
    with ThreadPoolExecutor(1) as thread:
        yield lambda work: thread.submit(asyncio.run, asyncio.wait_for(work, 30)).result()

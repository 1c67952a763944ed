import os

import pytest


def need(present, reason):
    """Skip a test that lacks a program or a model here; in CI, fail it."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

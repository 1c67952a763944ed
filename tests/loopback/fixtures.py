from functools import cache

import pytest

from chatapp.llm import api, background, catalog
from tests.loopback import Loopback


@cache
def _server():
    """One for the whole run, so that a live server's connections to it stay valid."""
    return Loopback().__enter__()


@pytest.fixture
def claude(settings):
    """The loopback server, fresh, as the configured model."""
    server = _server()
    server.reset()
    settings.ANTHROPIC_BASE_URL = server.url
    settings.ANTHROPIC_API_KEY = "sk-loopback"
    catalog.forget()
    # On a busy machine the SDK's import would outlast the first look-up of a model's limits.
    background.submit(api.client()).result()
    yield server
    server.hang_up()
    catalog.forget()
    assert not server.violations, "A request broke a rule of the API."

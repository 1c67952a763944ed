import pytest

from tests.live import Person


@pytest.fixture
def cy(db):
    """A person with no server behind them."""
    return Person("cy")

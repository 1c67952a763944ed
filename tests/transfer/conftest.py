import json

import pytest

from chatapp.transfer.importing import Importer
from tests.live import Person


@pytest.fixture
def cy(db):
    """A person with no server behind them."""
    return Person("cy")


@pytest.fixture
def bring(tmp_path):
    """`bring(person, content)` imports bytes, or a value as JSON, and returns the report."""

    def run(person, content, **options):
        path = tmp_path / "export"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return Importer(person.user, **options).run(path)

    return run

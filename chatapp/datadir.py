"""The data folder: the database, uploads and the generated secret."""

import secrets
import tempfile
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

DATABASE = "tidychat.sqlite3"
UPLOADS = "uploads"


def prepare(folder: str | Path) -> Path:
    path = Path(folder).expanduser().resolve()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
    except OSError as error:
        raise ImproperlyConfigured(
            f"Tidy Chat cannot write to its data folder, {path}: {error.strerror}. "
            "Set TIDYCHAT_DATA_DIR to a folder that this user can write to."
        ) from None
    return path


def database(folder: Path) -> Path:
    """Made here, because SQLite would let every user of the machine read it."""
    path = folder / DATABASE
    if not path.exists():
        path.touch(mode=0o600)
    return path


def secret_key(folder: Path) -> str:
    path = folder / "secret_key"
    with FileLock(folder / "secret_key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()

"""Finding a model's files: in a folder, in the Hugging Face cache, or on the hub."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

_REACH_SECONDS = 8
_LONGEST_WAIT_SECONDS = 24 * 3600


def fetch(
    name: str, patterns: list[str], on_progress: Callable[[float], None] = lambda fraction: None
) -> Path:
    """The folder that holds the model's files. It uses the network only for what is missing."""
    if (folder := Path(name).expanduser()).is_dir():
        return folder

    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    try:
        return Path(snapshot_download(name, allow_patterns=patterns, local_files_only=True))
    except LocalEntryNotFoundError:
        return _download(name, patterns, on_progress)


def _download(name: str, patterns: list[str], on_progress: Callable[[float], None]) -> Path:
    from huggingface_hub import constants, model_info, snapshot_download
    from huggingface_hub.utils.tqdm import tqdm

    # The download's own first call has no timeout, and would hang behind a firewall.
    model_info(name, timeout=_REACH_SECONDS)
    # A value of years, set to mean "no limit", overflows in the HTTP client.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT_SECONDS)
    size = shown = 0

    class Progress(tqdm):
        """The download keeps two bars of bytes, received and written. The further one counts."""

        def __init__(self, *args: Any, **options: Any) -> None:
            options |= {"disable": False, "file": io.StringIO()}
            super().__init__(*args, **options)  # type: ignore[no-untyped-call]

        def display(self, *args: Any, **options: Any) -> None:
            nonlocal shown
            if size and self.unit == "B" and self.n > shown:
                shown = self.n
                on_progress(min(shown / size, 1.0))

    files = snapshot_download(name, allow_patterns=patterns, tqdm_class=Progress, dry_run=True)
    size = sum(file.file_size or 0 for file in files if file.will_download)
    return Path(snapshot_download(name, allow_patterns=patterns, tqdm_class=Progress))

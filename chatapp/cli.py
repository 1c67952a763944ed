"""The `tidychat` command, which is also `manage.py`."""

import gc
import os
import sys
from io import TextIOWrapper
from typing import cast

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chatapp.settings")
    # At Python's default, start-up keeps stopping to look for garbage among its imports.
    gc.set_threshold(20_000)
    # A terminal or file that lacks a character of a chat's title must not end the command.
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
    try:
        execute_from_command_line()
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)

"""The product's settings, on a throwaway data folder and with no way to reach a real model."""

import atexit
import os
import shutil
import tempfile

_OUTSIDE = ("TIDYCHAT_", "ANTHROPIC_", "REDIS_URL")
_folder = tempfile.mkdtemp(prefix="tidychat-test-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
for _name in [name for name in os.environ if name.startswith(_OUTSIDE)]:
    del os.environ[_name]
os.environ["TIDYCHAT_DATA_DIR"] = _folder
# Playwright keeps an event loop running in the thread of the test.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

from chatapp.settings import *  # noqa: E402, F403
from chatapp.settings import DATABASE_URL, DATABASES  # noqa: E402

MAILERS = {"default": {"BACKEND": "django.core.mail.backends.locmem.EmailBackend"}}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

if not DATABASE_URL:
    # A file, because the live server's threads each open it.
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}

# Ids are used again from test to test, and would add up to one very busy person.
MESSAGES_A_MINUTE = 1_000_000

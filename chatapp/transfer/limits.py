"""What an import takes at most. Each is well above the largest real export."""

from django.conf import settings

#: Bytes of one file. A ZIP from ChatGPT holds pictures and recordings too.
FILE = settings.LARGE_UPLOADS["transfer"]
#: Bytes of JSON in one file, unpacked.
UNPACKED = 4 * 1024**3
#: One chat is held in memory whole, so these two bound what an import needs.
CHAT = 256 * 1024**2
CHAT_VALUES = 5_000_000
NESTING = 100

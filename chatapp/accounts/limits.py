"""How much one person may ask for."""

import time
from decimal import Decimal

from django.conf import settings
from django.contrib.auth.models import User
from django.core.cache import cache
from django.db import connection
from django.utils import timezone
from django.utils.translation import gettext as _
from redis import RedisError

from chatapp.accounts.refusal import Refused

# This runs on every send, where the ORM would spend more than a millisecond writing it.
_STANDING = """
    SELECT
        (SELECT SUM(cost) FROM llm_spend WHERE user_id = %(user)s AND created_at >= %(midnight)s),
        COALESCE(
            (SELECT dollars FROM accounts_quota WHERE user_id = %(user)s),
            (SELECT MAX(dollars) FROM accounts_quota WHERE group_id IN
                (SELECT group_id FROM auth_user_groups WHERE user_id = %(user)s))
        )
"""


def check(user: User) -> None:
    """Count one request to a model, and refuse it if it is past a limit."""
    if _count_request(user.pk) > settings.MESSAGES_A_MINUTE:
        raise Refused(_("You are sending messages too quickly. Wait a minute, then try again."))
    if not within_quota(user.pk):
        raise Refused(
            _("You have used today's allowance. Try again tomorrow, or ask an administrator.")
        )


def within_quota(user_id: int) -> bool:
    spent, allowed = standing(user_id)
    return spent < allowed


def standing(user_id: int) -> tuple[Decimal, Decimal]:
    """The dollars that a person has spent today, and may spend."""
    midnight = timezone.localtime(timezone=timezone.get_default_timezone()).replace(
        hour=0, minute=0, second=0, microsecond=0
    )
    with connection.cursor() as cursor:
        since = connection.ops.adapt_datetimefield_value(midnight)
        cursor.execute(_STANDING, {"user": user_id, "midnight": since})
        spent, allowed = cursor.fetchone()
    return Decimal(str(spent or 0)), Decimal(
        str(settings.DAILY_QUOTA if allowed is None else allowed)
    )


def _count_request(user_id: int) -> int:
    """How many this minute. People go on chatting while Redis is away; the quota still holds."""
    key = f"requests:{user_id}:{time.time() // 60:.0f}"
    try:
        return 1 if cache.add(key, 1, timeout=120) else cache.incr(key)
    except (RedisError, ValueError):
        return 0

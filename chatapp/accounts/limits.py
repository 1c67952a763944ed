"""How much one person may ask for."""

import time
from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.cache import BaseCache, caches
from django.db.models import QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _
from redis import RedisError

from chatapp.accounts.models import Quota
from chatapp.accounts.refusal import Refused
from chatapp.llm.models import Spend
from chatapp.prepared import first, prepared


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
    spent, allowed = first(_standing(user_id, midnight)) or (None, None)
    default = Decimal(str(settings.DAILY_QUOTA))
    return spent or Decimal(0), default if allowed is None else allowed


@prepared
def _standing(user_id: int, since: datetime) -> QuerySet[User, Any]:
    spends = Spend.objects.filter(user=user_id, created_at__gte=since).values("user")
    of_groups = Quota.objects.filter(group__user=user_id).order_by("-dollars").values("dollars")
    return User.objects.filter(pk=user_id).values_list(
        Subquery(spends.annotate(sum=Sum("cost")).values("sum")),
        Coalesce("quota__dollars", of_groups[:1]),
    )


def _count_request(user_id: int) -> int:
    """How many this minute. People go on chatting while Redis is away; the quota still holds."""
    key = f"requests:{user_id}:{time.time() // 60:.0f}"
    try:
        return 1 if _counts().add(key, 1, timeout=120) else _counts().incr(key)
    except RedisError, ValueError:
        return 0


@cache
def _counts() -> BaseCache:
    """Django would make one for each request, with a new connection to Redis."""
    return caches.create_connection("default")

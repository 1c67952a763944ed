"""Deleting an account. It is closed at once; a job erases what it holds."""

import shutil
import time

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from chatapp.accounts.refusal import Refused
from chatapp.jobs import queue
from chatapp.transfer.models import folder


@transaction.atomic
def leave(user: User) -> None:
    others = User.objects.filter(is_active=True).exclude(pk=user.pk)
    if user.is_superuser and others.exists() and not others.filter(is_superuser=True).exists():
        raise Refused(_("You are the only administrator. Make someone else one first."))
    user.is_active = False
    user.set_unusable_password()
    user.save(update_fields=["is_active", "password"])
    user.imports.all().delete()
    queue.enqueue(erase, lane="erase", user_id=user.pk)


def erase(user_id: int) -> None:
    """A chat at a time, with rests between, so that other people's messages get their turn."""
    if user := User.objects.filter(pk=user_id).first():
        for chat_id in list(user.chats.values_list("pk", flat=True)):
            began = time.monotonic()
            user.chats.filter(pk=chat_id).delete()
            time.sleep(min(time.monotonic() - began, 1))
        user.delete()
    shutil.rmtree(folder(user_id), ignore_errors=True)

"""The only ways to a new account: an administrator's link, and the link that `serve` prints."""

from django.contrib.auth.models import User
from django.utils import timezone

from chatapp.accounts.models import Invitation, in_a_week


def nobody_administers() -> bool:
    return not User.objects.filter(is_superuser=True).exists()


def for_first_administrator() -> Invitation | None:
    first = Invitation.objects.filter(first_administrator=True)
    if not nobody_administers():
        first.delete()
        return None
    first.update(expires_at=in_a_week())
    return first.first() or first.create(first_administrator=True)


def find(token: str) -> Invitation | None:
    found = Invitation.objects.filter(token=token, expires_at__gt=timezone.now()).first()
    if found and found.first_administrator and not nobody_administers():
        return None
    return found


def use(invitation: Invitation, user: User) -> bool:
    """Give the new account what it was invited to. False if someone else got there first."""
    groups = list(invitation.groups.all())
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        return False
    user.groups.set(groups)
    if invitation.first_administrator:
        user.is_staff = user.is_superuser = True
        user.save()
    return True

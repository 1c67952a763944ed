import re

import pytest
from django.contrib.auth.models import Group, Permission, User
from django.core.cache import cache
from django.test import Client
from django.utils import timezone

from chatapp.accounts import invitations
from chatapp.accounts.models import Invitation, Quota
from chatapp.jobs import runner
from chatapp.jobs.models import Job

PASSWORD = "plum orchard 42"


@pytest.fixture(autouse=True)
def _no_tries_yet(db):
    cache.clear()


@pytest.fixture
def cy():
    return User.objects.create_user("cy", "cy@example.com", PASSWORD)


@pytest.fixture
def mail(settings, mailoutbox):
    """`mail(address)` asks for a reset, and returns what has been sent."""
    settings.SENDS_MAIL, settings.SITE_URL = True, "https://chat.example.com"

    def ask(address):
        answer = Client().post("/accounts/password/reset/", {"email": address})
        assert answer.url == "/accounts/password/reset/done/"
        for job in Job.objects.all():
            runner.run(job.pk)
        return mailoutbox

    return ask


def sign_in(name="cy", password=PASSWORD):
    return Client().post("/accounts/login/", {"login": name, "password": password})


def join(path, name="di", password=PASSWORD):
    return Client().post(path, {"username": name, "password1": password, "password2": password})


def test_sign_in_by_name_in_any_case(cy):
    assert sign_in("CY").url == "/"


def test_five_wrong_passwords_lock_the_name_for_a_while(cy):
    for _ in range(5):
        assert "not correct" in sign_in(password="wrong").text
    assert "Too many" in sign_in().text


def test_a_deactivated_person_is_told(cy):
    User.objects.update(is_active=False)
    assert "switched off" in Client().get(sign_in().url).text


def test_the_admin_signs_in_through_the_same_page(admin_user, client):
    answer = client.post("/admin/login/", {"username": "admin", "password": "password"})
    assert answer.url.startswith("/accounts/login/")
    assert "_auth_user_id" not in client.session


def test_sign_up_is_closed():
    assert "by invitation" in join("/accounts/signup/").text
    assert not User.objects.exists()


def test_an_admins_link_makes_one_account_in_its_groups(admin_client):
    group = Group.objects.create(name="Writers")
    form = {"note": "Di", "groups": group.pk, "expires_at_0": "2999-01-01", "expires_at_1": "0:00"}
    page = admin_client.post("/admin/accounts/invitation/add/", form, follow=True)
    link = re.search(r"http://testserver(/accounts/join/[\w-]+/)", page.text)[1]
    assert join(link).url == "/"
    di = User.objects.get(username="di")
    assert (list(di.groups.all()), di.is_staff) == ([group], False)
    assert join(link, "ed").status_code == 404


def test_an_invitation_to_a_group_with_permissions_says_that_it_needs_staff_status(admin_client):
    readers, writers = (Group.objects.create(name=name) for name in ("Readers", "Writers"))
    readers.permissions.add(Permission.objects.get(codename="view_chat"))
    form = {"note": "Di", "expires_at_0": "2999-01-01", "expires_at_1": "0:00"}
    for group in (writers, readers):
        data = form | {"groups": group.pk}
        page = admin_client.post("/admin/accounts/invitation/add/", data, follow=True)
        assert ("Staff status" in page.text) == (group == readers)


def test_a_mistake_does_not_use_up_the_link(cy):
    link = Invitation.objects.create().path
    assert "too common" in join(link, password="password").text
    assert "already exists" in join(link, "Cy").text
    assert join(link).url == "/"


def test_of_two_who_open_one_link_together_one_gets_an_account(monkeypatch):
    invitation = Invitation.objects.create()
    monkeypatch.setattr(invitations, "find", lambda token: invitation)
    assert [join(invitation.path, name).status_code for name in ("di", "ed")] == [302, 404]
    assert User.objects.count() == 1


def test_an_expired_link_is_refused():
    assert join(Invitation.objects.create(expires_at=timezone.now()).path).status_code == 404


def test_staff_who_cannot_invite_see_no_link(cy, client):
    invitation = Invitation.objects.create(note="For Di")
    User.objects.update(is_staff=True)
    cy.user_permissions.add(Permission.objects.get(codename="view_invitation"))
    client.force_login(cy)
    for path in ("", f"{invitation.pk}/change/"):
        page = client.get(f"/admin/accounts/invitation/{path}").text
        assert "For Di" in page
        assert invitation.token not in page


def test_the_first_link_lasts_over_restarts_and_makes_an_administrator():
    link = invitations.for_first_administrator().path
    assert invitations.for_first_administrator().path == link
    join(link)
    assert User.objects.get().is_superuser
    assert invitations.for_first_administrator() is None


def test_the_first_link_dies_when_an_administrator_is_made_another_way():
    link = invitations.for_first_administrator().path
    User.objects.create_superuser("cy")
    assert join(link).status_code == 404


def test_a_reset_link_names_the_sites_address_and_works_once(cy, mail, client):
    [sent] = mail("CY@example.com")
    link = re.search(r"https://chat\.example\.com(/\S+)", sent.body)[1]
    client.post(client.get(link).url, dict.fromkeys(("password1", "password2"), "a new one 77"))
    assert sign_in(password="a new one 77").url == "/"
    assert "has been used" in Client().get(link).text


def test_an_unknown_address_gets_the_same_page_and_no_mail(mail):
    assert not mail("nobody@example.com")


def test_an_address_that_an_admin_replaced_cannot_reset(cy, mail, admin_client):
    mail("cy@example.com").clear()
    form = {"username": "cy", "email": "new@example.com", "is_active": "on"}
    quota = {"quota-TOTAL_FORMS": 1, "quota-INITIAL_FORMS": 0, "quota-0-dollars": "2.5"}
    admin_client.post(f"/admin/auth/user/{cy.pk}/change/", form | quota)
    assert Quota.objects.get(user=cy).dollars == 2.5
    assert not mail("cy@example.com")
    assert mail("new@example.com")


def test_without_mail_the_reset_page_says_whom_to_ask(cy, client):
    assert (
        "ask an administrator" in client.post("/accounts/password/reset/", {"email": cy.email}).text
    )
    assert not Job.objects.exists()


def test_a_quota_is_for_a_person_or_a_group(admin_client):
    page = admin_client.post("/admin/accounts/quota/add/", {"dollars": 1})
    assert "either a person or a group" in page.text

from playwright.sync_api import expect

from chatapp.accounts import invitations
from chatapp.accounts.models import Quota
from tests.chromium import PHONE, box, button, look, send


def fill(page, **values):
    for name, value in values.items():
        page.locator(f"[name={name}]").fill(value)


def test_become_the_administrator_change_the_password_and_sign_in_again(browse):
    page = browse(None)
    expect(page.get_by_text("There is no administrator yet.")).to_be_visible()
    look(page, "sign-in")
    page.goto(invitations.for_first_administrator().path)
    fill(page, username="cy", password1="plum orchard 42", password2="plum orchard")
    button(page, "Create account").click()
    expect(page.get_by_text("the same password each time")).to_be_visible()
    look(page, "join")
    fill(page, password1="plum orchard 42", password2="plum orchard 42")
    button(page, "Create account").click()

    button(page, "cy").click()
    page.get_by_role("link", name="Change password").click()
    fill(page, oldpassword="plum orchard 42", password1="a new one 77", password2="a new one 77")
    button(page, "Change password").click()
    expect(page.get_by_text("Password successfully changed.")).to_be_visible()
    look(page, "change-password")
    button(page, "cy").click()
    button(page, "Sign out").click()

    page = browse(None, "/admin/auth/user/", viewport=PHONE, color_scheme="dark")
    fill(page, login="cy", password="plum orchard 42")
    button(page, "Sign in").click()
    expect(page.get_by_role("alert")).to_contain_text("not correct")
    look(page, "sign-in-phone")
    fill(page, password="a new one 77")
    button(page, "Sign in").click()
    expect(page.get_by_text("$0.00 of $100.00")).to_be_attached()


def test_a_message_past_the_quota_is_refused_and_its_draft_kept(browse, ann, claude):
    Quota.objects.create(user=ann.user, dollars=0)
    page = browse(ann)
    send(page, "One more thing.")
    expect(page.get_by_text("You have used today's allowance.")).to_be_visible()
    expect(box(page)).to_have_value("One more thing.")
    assert not claude.chats

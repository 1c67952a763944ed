import pytest
from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.core.management import call_command

from chatapp.memory.models import Attempt, Compaction, Fact
from chatapp.transcript.models import Chat, Message
from chatapp.tuning.models.figures import Reading, Total
from chatapp.tuning.roles import PRODUCT_TEAM
from tests.inspecting.pages import act, address, text
from tests.inspecting.stored import SECRET, secret_chat

LISTS = ["transcript/chat", "memory/compaction", "memory/attempt", "memory/fact"]


@pytest.fixture
def chat(db):
    return secret_chat()


def records(chat):
    return [chat, chat.compactions.get(), chat.attempts.get(), chat.facts.first()]


def test_reader_is_shown_words_and_each_page_is_logged(root, chat):
    for record in records(chat):
        assert SECRET in text(root.client.get(address(record)))
        entry = Reading.objects.latest("pk")
        assert (entry.reader, entry.owner, entry.chat_id) == ("root", chat.owner, chat.pk)
        assert entry.page == str(record)
    assert "root Compaction" in text(root.client.get("/admin/tuning/reading/"))


@pytest.mark.parametrize("listing", ["transcript/chat", "memory/fact"])
def test_list_that_shows_words_logs_each_chat_once(root, chat, listing):
    assert SECRET in text(root.client.get(f"/admin/{listing}/"))
    assert Reading.objects.get().chat_id == chat.pk


def test_search_of_words_is_logged_even_if_it_finds_nothing(root, chat):
    root.client.get("/admin/memory/fact/", {"q": "nowhere"})
    assert Reading.objects.get().page == "Search of facts"


def test_no_page_shows_words_without_the_permission(non_reader, root, chat):
    act(root, "transcript/chat", "reset_breaker", chat)
    every_list = [
        f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        for model in admin.site._registry
    ]
    own_pages = [
        address(record, page) for record in records(chat) for page in ("change", "history")
    ]
    Reading.objects.all().delete()
    for page in ["/admin/", *every_list, *own_pages, address(chat.owner, "delete")]:
        response = non_reader.client.get(page)
        assert response.status_code == 200, page
        assert SECRET not in response.content.decode(), page
    assert not Reading.objects.exists()


def test_trace_needs_the_permission(non_reader, chat):
    asked = {"turn": 1, "phrase": SECRET}
    assert non_reader.client.post(address(chat, "trace"), asked).status_code == 403


@pytest.mark.parametrize("listing", ["transcript/chat", "memory/fact"])
def test_only_a_reader_can_search_by_words(root, non_reader, chat, listing):
    def found(person, term):
        return person.client.get(f"/admin/{listing}/", {"q": term}).context["cl"].result_count

    assert found(root, SECRET) and not found(non_reader, SECRET)
    for term in (chat.owner.username, str(chat), f"https://example.org{chat.get_absolute_url()}"):
        assert found(non_reader, term)


def test_autocomplete_does_not_match_titles_without_the_permission(non_reader, chat):
    asked = {"app_label": "memory", "model_name": "fact", "field_name": "chat", "term": SECRET}
    assert non_reader.client.get("/admin/autocomplete/", asked).json()["results"] == []


@pytest.mark.parametrize(
    "page",
    [
        "transcript/chat/?title__startswith=z",
        "transcript/chat/?instructions__gte=z",
        "memory/fact/?value__exact=z",
        "memory/compaction/?content__focus__contains=z",
        "memory/attempt/?chat__title__exact=z",
    ],
)
def test_address_cannot_filter_on_words(non_reader, page):
    assert non_reader.client.get(f"/admin/{page}").status_code == 400


@pytest.mark.parametrize("listing", LISTS)
def test_every_filter_on_offer_works(root, chat, listing):
    changes = root.client.get(f"/admin/{listing}/").context["cl"]
    for offered in changes.filter_specs:
        for choice in list(offered.choices(changes))[1:3]:
            assert root.client.get(f"/admin/{listing}/{choice['query_string']}").status_code == 200


def test_not_even_a_superuser_changes_or_deletes_a_record(root, chat):
    before = [type(record).objects.values().get(pk=record.pk) for record in records(chat)]
    for record, listing in zip(records(chat), LISTS, strict=True):
        root.client.post(address(record), {"title": "x", "value": "x"})
        assert root.client.post(address(record, "delete"), {"post": "yes"}).status_code == 403
        act(root, listing, "delete_selected", record, post="yes")
    assert before == [type(record).objects.values().get(pk=record.pk) for record in records(chat)]


@pytest.mark.parametrize("from_the_list", [False, True])
def test_deleting_a_user_takes_their_chats_and_leaves_log_and_totals(root, chat, from_the_list):
    root.client.get(address(chat))
    if from_the_list:
        act(root, "auth/user", "delete_selected", chat.owner, post="yes")
    else:
        root.client.post(address(chat.owner, "delete"), {"post": "yes"})
    assert list(User.objects.all()) == [root.user]
    assert not any(model.objects.exists() for model in (Chat, Message, Compaction, Attempt, Fact))
    assert Reading.objects.get().reader == "root" and Total.objects.exists()


def test_product_team_sees_figures_and_tunes_but_cannot_read_or_repair(product, chat):
    assert "By policy version" in text(product.client.get("/admin/"))
    assert "Context by turn" in text(product.client.get(address(chat)))
    tunes = [
        "memory.add_policy",
        "memory.change_assignment",
        "llm.change_price",
        "tuning.add_replay",
    ]
    assert product.user.has_perms(tunes)
    assert not product.user.has_perm("transcript.read_chat")
    assert "Reset the breaker of" not in text(
        act(product, "transcript/chat", "reset_breaker", chat)
    )
    for page in (address(chat.facts.first()), "/admin/tuning/reading/"):
        assert product.client.get(page).status_code == 403


def test_staff_without_the_permission_get_no_figures(product, chat):
    product.user.groups.clear()
    assert "Tokens saved" not in text(product.client.get("/admin/"))


def test_migrating_again_leaves_the_group_as_an_admin_changed_it(db):
    group = Group.objects.get(name=PRODUCT_TEAM)
    group.permissions.clear()
    call_command("migrate", verbosity=0)
    assert not group.permissions.exists()
    group.delete()
    call_command("migrate", verbosity=0)
    assert not Group.objects.filter(name=PRODUCT_TEAM).exists()


def test_sidebar_leads_to_every_page(root):
    response = root.client.get("/admin/")
    links = {
        item["link"] for group in response.context["sidebar_navigation"] for item in group["items"]
    }
    assert len(links) == 1 + len(admin.site._registry)

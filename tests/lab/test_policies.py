import json

import pytest
from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from chatapp.memory import policies, presets
from chatapp.memory.models import Assignment, Policy
from chatapp.tuning.admin.lab import fields
from chatapp.tuning.lab import thresholds, versions
from compaction import policy
from tests.live import Person, set_policy

ROOT = "/admin/memory/policy/"


def latest(name="balanced"):
    return versions.latest().get(name=name)


def filled(form, **changes):
    """What a browser would send."""
    values = {field.name: field.value() for field in form} | changes
    kept = {
        name: value for name, value in values.items() if value is not None and value is not False
    }
    return {name: str(value).replace("\n", "\r\n") for name, value in kept.items()}


def edit(person, address=None, **changes):
    address = address or f"{ROOT}{latest().pk}/change/"
    return person.client.post(
        address, filled(person.client.get(address).context["form"], **changes)
    )


def import_(person, content):
    return person.client.post(f"{ROOT}import/", {"file": SimpleUploadedFile("p.json", content)})


def test_the_presets_come_with_migrate_and_can_work(db):
    names = {"balanced", "thrifty", "long memory", "summarise near the limit"}
    assert {stored.name for stored in versions.latest()} == names
    for _, value in presets.PRESETS.values():
        assert not thresholds.Thresholds.of(thresholds.workable(value.model_dump())).cautions


def test_migrating_again_leaves_an_edited_preset_alone(transactional_db):
    edited = set_policy(budget=5_000)
    call_command("migrate", verbosity=0)
    assert (latest(), Policy.objects.count()) == (edited, 5)


def test_every_setting_is_in_one_group_and_explained():
    names = [name for _, group in fields.groups() for name in group]
    assert sorted(names) == sorted(policy.Policy.model_fields)
    assert all(fields.form_field(name).help_text for name in names)


def test_saving_makes_a_version_and_keeps_the_old_one(pat):
    before = latest()
    edit(pat, budget=9_000, auto_tidy=False, note="Cheaper")
    after = latest()
    assert (after.version, after.created_by, after.note) == (2, pat.user, "Cheaper")
    assert after.value == policy.Policy(budget=9_000, auto_tidy=False)
    assert Policy.objects.get(pk=before.pk).value == policy.Policy()


def test_saving_with_no_change_makes_no_version(pat):
    assert edit(pat).status_code == 302
    assert latest().version == 1


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"recent_share": 0.9, "facts_share": 0.3}, "more than the whole budget"),
        ({"mask_searches_at": 0.99}, "Masks go in order"),
        ({"budget": 300, "pinned_prompt": "Be brief. " * 200}, "The pinned prompt takes"),
        ({"soft_threshold": 0}, "greater than 0"),
        ({"cache_minutes": "inf"}, "Enter a number"),
        ({"extra_fact_kinds": '{"No Good": "x"}'}, "should match pattern"),
    ],
)
def test_the_impossible_is_refused_and_what_was_typed_stays(pat, changes, why):
    response = edit(pat, note="Kept note", **changes)
    assert why in response.text and "Kept note" in response.text
    assert latest().version == 1


def test_a_save_does_not_silently_undo_one_made_meanwhile(pat):
    address = f"{ROOT}{latest().pk}/change/"
    mine = filled(pat.client.get(address).context["form"], budget=9_000)
    set_policy(budget=5_000)
    warned = pat.client.post(address, mine)
    assert "Someone saved version 2" in warned.text and latest().value.budget == 5_000
    pat.client.post(address, filled(warned.context["form"]))
    assert latest().value.budget == 9_000


def test_a_copy_needs_a_name_of_its_own(pat):
    address = f"{ROOT}add/?from={latest('thrifty').pk}"
    assert "There is a policy of this name" in edit(pat, address, name="balanced").text
    edit(pat, address, name="mine")
    assert latest("mine").value == latest("thrifty").value


def test_compare_lists_only_what_differs(pat):
    stored = set_policy(budget=5_000, recall=False)
    rows = pat.client.get(f"{ROOT}{stored.pk}/compare/").context["rows"]
    assert rows == [("Budget", "24,000", "5,000"), ("Recall", "on", "off")]


def test_rolling_back_makes_a_version_too(pat):
    first = latest()
    set_policy(budget=5_000)
    pat.client.post(f"{ROOT}{first.pk}/roll-back/")
    assert (latest().version, latest().value) == (3, first.value)


def test_an_export_comes_back_the_same(pat):
    exported = set_policy(pinned_prompt="\n用公制。\nBe brief. ", extra_fact_kinds={"pet": "Pets"})
    content = pat.client.get(f"{ROOT}{exported.pk}/export/").content
    set_policy()
    page = import_(pat, b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"))
    assert latest().version == 3
    pat.client.post(page.context["target"], filled(page.context["form"]))
    assert (latest().version, latest().value) == (4, exported.value)


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (b"budget: 5", "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b'{"name": "\xe9"}', "not UTF-8"),
        (b'{"settings": {"budget": 500, "budget": 600}}', "given twice"),
        (json.dumps({"settings": {"budgett": 5}}).encode(), "settings.budgett"),
        (b" " * 3_000_000, "at most 2 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_told_its_fault(pat, content, why):
    assert why in import_(pat, content).text


def test_a_group_gets_its_policy_and_others_the_default(pat):
    group, ann = Group.objects.create(name="Support"), Person("ann")
    group.user_set.add(ann.user)
    add = "/admin/memory/assignment/add/"
    pat.client.post(add, {"group": group.pk, "policy_name": "thrifty"})
    pat.client.post(add, {"policy_name": "balanced"})
    pat.client.post(f"{ROOT}{latest('long memory').pk}/default/")
    assert policies.for_user(ann.user.pk).name == "thrifty"
    assert policies.for_user(pat.user.pk).name == "long memory"
    assert Assignment.objects.count() == 2


def test_staff_with_no_permission_can_neither_see_nor_change(pat):
    pat.user.groups.clear()
    pk = set_policy(budget=5_000).pk
    pages = ["", "add/", "import/", f"{pk}/change/", f"{pk}/compare/", f"{pk}/export/"]
    acts = ["add/", "preview/", f"{pk}/change/", f"{pk}/roll-back/", f"{pk}/default/"]
    assert {pat.client.get(ROOT + page).status_code for page in pages} == {403}
    assert {pat.client.post(ROOT + page, {"budget": 1}).status_code for page in acts} == {403}

"""The compiled Chinese catalogue, against the strings that the code and templates mark."""

import gettext
import re
import shutil
import subprocess

from django.core.management import call_command

from tests.needs import need
from tests.processes import ROOT


def entries(compiled):
    """Read directly: at run time, Django's own catalogues would hide a gap in ours."""
    with compiled.open("rb") as file:
        return {key: text for key, text in gettext.GNUTranslations(file)._catalog.items() if key}


def placeholders(text):
    return sorted(re.findall(r"%(?:\(\w+\))?[a-z%]|</?[a-z][^>]*>", text))


def test_every_string_is_translated_with_its_placeholders(tmp_path, monkeypatch, settings):
    need(shutil.which("xgettext"), "gettext is not installed")
    unread = shutil.ignore_patterns("__pycache__", "locale")
    for folder in ("chatapp", "templates"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=unread)
    monkeypatch.chdir(tmp_path)
    settings.LOCALE_PATHS = [tmp_path / "locale"]
    call_command("makemessages", locale=["en"], verbosity=0)
    subprocess.run(["msgen", "-o", "en.po", "locale/en/LC_MESSAGES/django.po"], check=True)
    subprocess.run(["msgfmt", "-o", "en.mo", "en.po"], check=True)

    english = entries(tmp_path / "en.mo")
    chinese = entries(ROOT / "chatapp/locale/zh_Hans/LC_MESSAGES/django.mo")
    # Chinese has one form for any number, which takes the placeholders of the English plural.
    wanted = {
        key: english[key[0], 1] if isinstance(key, tuple) else text
        for key, text in english.items()
        if isinstance(key, str) or key[1] == 0
    }
    assert {"Send", "Regenerate"} <= wanted.keys()
    assert [key for key in wanted if not chinese.get(key)] == []
    assert [key for key in wanted if placeholders(chinese[key]) != placeholders(wanted[key])] == []

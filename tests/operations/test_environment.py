import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.mail import mailers

from chatapp.operations import environment as env


@pytest.mark.parametrize(
    ("read", "value"),
    [
        (lambda name: env.switch(name, True), "nope"),
        (lambda name: env.amount(name, 1), "$5"),
        (lambda name: env.amount(name, 1), "nan"),
        (lambda name: env.count(name, 1), "0"),
        (env.time_zone, "Oslo"),
        (env.site, "chat.example.com"),
        (env.site, "https://example.com/chat"),
        (env.mail, "consolemail://"),
    ],
)
def test_a_wrong_value_is_refused_by_name(monkeypatch, read, value):
    monkeypatch.setenv("TIDYCHAT_X", value)
    with pytest.raises(ImproperlyConfigured, match="TIDYCHAT_X must be"):
        read("TIDYCHAT_X")


def test_an_empty_value_is_unset(monkeypatch):
    monkeypatch.setenv("TIDYCHAT_X", " ")
    assert (env.switch("TIDYCHAT_X", True), env.count("TIDYCHAT_X", 8)) == (True, 8)


def test_a_site_address_becomes_an_origin(monkeypatch):
    monkeypatch.setenv("TIDYCHAT_X", "https://Chat.Example.com:8443/")
    assert env.site("TIDYCHAT_X").geturl() == "https://chat.example.com:8443"


def test_a_mail_address_gives_smtp_settings(monkeypatch, settings):
    monkeypatch.setenv("TIDYCHAT_X", "smtp+tls://me%40example.com:p%2Fw@mail.example.com:587")
    mail = env.mail("TIDYCHAT_X")
    settings.MAILERS = {"default": {"OPTIONS": mail}}
    mailer = mailers["default"]
    assert (mailer.username, mailer.password) == ("me@example.com", "p/w")
    assert (mailer.host, mailer.port, mailer.use_tls) == ("mail.example.com", 587, True)

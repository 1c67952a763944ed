"""Where Tidy Chat differs from django-allauth's defaults."""

from typing import Any
from urllib.parse import urlsplit

from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings
from django.core import mail
from django.http import HttpRequest

from chatapp.jobs import queue


class Adapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_reset_password_from_key_url(self, key: str) -> str:
        """Never the request's host name, which whoever asks for the reset can choose."""
        return settings.SITE_URL + urlsplit(super().get_reset_password_from_key_url(key)).path

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """In the background, so that no delay or error shows which addresses have an account."""
        message = self.render_mail(template_prefix, email, context)
        queue.enqueue(deliver, lane="mail", subject=message.subject, body=message.body, to=email)


def deliver(subject: str, body: str, to: str) -> None:
    mail.send_mail(subject, body, None, [to])

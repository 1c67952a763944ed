"""Reading the admin's pages as text."""

import html
import re

from django.urls import reverse
from django.utils.html import strip_tags


def address(record, page="change"):
    return reverse(
        f"admin:{record._meta.app_label}_{record._meta.model_name}_{page}", args=[record.pk]
    )


def text(response):
    assert response.status_code == 200
    main = response.content.decode().partition('id="main"')[2]
    return re.sub(r"\s+", " ", html.unescape(strip_tags(main.replace("><", "> <"))))


def act(person, listing, action, *records, **more):
    chosen = {"action": action, "_selected_action": [record.pk for record in records], **more}
    return person.client.post(f"/admin/{listing}/", chosen, follow=True)

from django import template
from django.contrib.auth.models import User

from chatapp.chat import sidebar

register = template.Library()


@register.inclusion_tag("chat/list.html")
def chat_list(user: User) -> dict[str, object]:
    return sidebar.listing(user)

"""Icons are drawn in place, which spares the browser a shadow tree for each."""

import re
from functools import cache

from django import template
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

register = template.Library()


@register.simple_tag
def icon(name: str) -> SafeString:
    return _icons()[name]


@cache
def _icons() -> dict[str, SafeString]:
    symbols = re.findall(r'<symbol id="(\w+)">(.+)</symbol>', render_to_string("icons.svg"))
    return {
        name: SafeString(f'<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">{shapes}</svg>')
        for name, shapes in symbols
    }

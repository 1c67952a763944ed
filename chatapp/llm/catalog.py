"""Which models there are, and what each can take."""

import asyncio
import time
from concurrent.futures import Future, wait
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from django.conf import settings

from chatapp.llm import api, background, fallbacks
from chatapp.llm.errors import ModelError, Problem
from chatapp.llm.models import Price
from chatapp.llm.wire import Json
from compaction.inputs import Model
from compaction.policy import Policy

#: The input budget with the trial model, which reads a few hundred tokens a second.
TRIAL_BUDGET = 768

LOOKUP_SECONDS = 3.0
_PAGE_SECONDS = 0.3
_FRESH_SECONDS = 3600
_RETRY_SECONDS = 60
_LIST = "/v1/models?limit=1000"

_TRIAL = Model(window=4096, max_output=256, uses_tools=False, reads_images=False, reads_pdfs=False)
# What is assumed of a model when its server does not say.
_CURRENT_CLAUDE = ("claude-sonnet-5", "claude-opus-5", "claude-haiku-5")
_OTHER_CLAUDE = Model(window=200_000, max_output=32_000)
_OTHER = Model(window=32_768, max_output=4096, reads_pdfs=False)


def is_trial() -> bool:
    return not (settings.ANTHROPIC_API_KEY or settings.ANTHROPIC_BASE_URL)


def model(name: str = "") -> Model:
    """The named model, or the default. Only the first call for a name waits for the server."""
    if is_trial():
        return replace(_TRIAL, name=settings.LOCAL_MODEL)
    # A chat begun on the trial model goes on with the one that was connected since.
    if name in ("", settings.LOCAL_MODEL):
        name = settings.CHAT_MODEL
    assumed, said = _assumed(name), _description(name)
    return Model(
        name=name,
        window=said.get("max_input_tokens") or assumed.window,
        max_output=said.get("max_tokens") or assumed.max_output,
        thinks=_supported(said, "thinking", default=assumed.thinks),
        uses_tools=not fallbacks.refused(name, "tools"),
        reads_images=_supported(said, "image_input", default=assumed.reads_images),
        reads_pdfs=_supported(said, "pdf_input", default=assumed.reads_pdfs),
    )


def chat_name(policy: Policy) -> str:
    return policy.chat_model or settings.CHAT_MODEL


def tidy_name(policy: Policy) -> str:
    return policy.tidy_model or settings.TIDY_MODEL


def supports(name: str, *capability: str) -> bool:
    """Whether the server says that the model has this capability of the Models API."""
    return not is_trial() and _supported(_description(name), *capability, default=False)


def choices() -> list[str]:
    """The models that a person may pick, the default first.

    Where the default costs money, only models with a price: any other would escape the quotas.
    """
    if is_trial():
        return [settings.LOCAL_MODEL]
    listing = _look_up(_LIST, _PAGE_SECONDS).get("data") or []
    served = [entry["id"] for entry in listing if entry.get("lifecycle") != "retired"]
    priced = list(Price.objects.values_list("model", flat=True))
    if settings.CHAT_MODEL in priced:
        # The listing may give a dated id where the price gives its alias.
        served = [name for name in priced if any(id.startswith(name) for id in served)]
    return list(dict.fromkeys([settings.CHAT_MODEL, *served]))


def first_token_ratio(model: Model) -> float:
    """The model's tokens for each of ours, until a reply's usage gives the real figure."""
    return 1.5 if "claude" in model.name else 1.1


def warm_up() -> None:
    """Spare the first reply the SDK's import and the look-ups. The trial model stays unloaded."""
    if not is_trial():
        wait([background.submit(api.client())])
        model()
        model(settings.TIDY_MODEL)
        _look_up(_LIST, 0)


def forget() -> None:
    """Drop all that servers have said of their models."""
    _lookups.clear()
    fallbacks.forget()


def _assumed(name: str) -> Model:
    if name.startswith(_CURRENT_CLAUDE):
        return Model(thinks=True)
    return _OTHER_CLAUDE if "claude" in name else _OTHER


def _description(name: str) -> Json:
    return _look_up(f"/v1/models/{quote(name, safe='')}", LOOKUP_SECONDS)


def _supported(description: Json, *capability: str, default: bool) -> bool:
    found: Any = description
    for key in ("capabilities", *capability, "supported"):
        found = found.get(key) if isinstance(found, dict) else None
    return default if found is None else bool(found)


@dataclass
class _Lookup:
    began: float
    first_try: Future[None] | None = None
    answer: Json | None = None
    stale_at: float = 0.0


_lookups: dict[tuple[str, str], _Lookup] = {}


def _look_up(path: str, patience: float) -> Json:
    """The server's last answer, or an empty one. A stale answer is renewed in the background."""
    now = time.monotonic()
    lookup = _lookups.setdefault((api.address(), path), _Lookup(now))
    if now >= lookup.stale_at:
        renewal = background.submit(_renew(lookup, path))
        lookup.first_try, lookup.stale_at = lookup.first_try or renewal, now + _RETRY_SECONDS
    if lookup.answer is None and lookup.first_try:
        wait([lookup.first_try], timeout=max(lookup.began + patience - now, 0))
    return lookup.answer or {}


async def _renew(lookup: _Lookup, path: str) -> None:
    try:
        answer = await asyncio.wait_for(api.get(path), _RETRY_SECONDS / 2)
    except TimeoutError:
        return
    except ModelError as error:
        if error.problem != Problem.UNKNOWN_MODEL:
            return
        answer = {}
    lookup.answer = answer if isinstance(answer, dict) else {}
    lookup.stale_at = time.monotonic() + _FRESH_SECONDS

"""Why a model gave no answer, in words for the person chatting."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class Problem(models.TextChoices):
    KEY_REFUSED = (
        "key_refused",
        _("The model's provider refused the API key. Ask an administrator to check it."),
    )
    RATE_LIMIT = "rate_limit", _("The model is getting too many requests. Try again in a minute.")
    OVERLOADED = "overloaded", _("The model is overloaded at the moment. Try again shortly.")
    SPEND_CAP = (
        "spend_cap",
        _("The spending limit with the model's provider is used up. Tell an administrator."),
    )
    REFUSAL = "refusal", _("The model declined to answer this. Try putting it another way.")
    STALLED = "stalled", _("The model stopped responding.")
    CUT = "cut", _("The connection to the model ended before the reply did.")
    EMPTY = "empty", _("The model sent an empty reply.")
    UNREACHABLE = "unreachable", _("The model could not be reached.")
    TOO_LONG = (
        "too_long",
        _("This is more than the model can read at once. Try a shorter message or a smaller file."),
    )
    UNKNOWN_MODEL = (
        "unknown_model",
        _("The provider does not know this model. Choose another, or tell an administrator."),
    )
    TRIAL_UNAVAILABLE = (
        "trial_unavailable",
        _(
            "The trial model could not be downloaded or run. "
            "Check the server's internet connection, or connect Claude."
        ),
    )
    INTERRUPTED = "interrupted", _("The server stopped while this reply was being written.")
    UNKNOWN = "unknown", _("Something went wrong while the model was answering.")


class ModelError(Exception):
    """Its text is safe to log. `detail` is not: a server may quote the request or the key."""

    def __init__(self, problem: Problem, detail: str = "") -> None:
        super().__init__(problem.value)
        self.problem = problem
        self.detail = detail

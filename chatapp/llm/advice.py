"""What an operator can do about each problem."""

from django.conf import settings

from chatapp.llm.errors import ModelError, Problem

_FIXES = {
    Problem.KEY_REFUSED: "Set ANTHROPIC_API_KEY to a valid key that may use this model.",
    Problem.RATE_LIMIT: "Wait a minute. If it keeps happening, ask the provider for higher limits.",
    Problem.OVERLOADED: "The fault is the provider's. Try again later.",
    Problem.SPEND_CAP: "Raise the spending limit, or add credit, in the provider's console.",
    Problem.STALLED: "Check that the model's server has the memory and CPU to answer.",
    Problem.CUT: (
        "Check that ANTHROPIC_BASE_URL is a Messages API server, and that no proxy on the way "
        "ends long responses."
    ),
    Problem.UNREACHABLE: (
        "Check ANTHROPIC_BASE_URL (it starts with http:// or https://), that the server is "
        "running, and any firewall. HTTPS_PROXY names a proxy."
    ),
    Problem.TOO_LONG: "Give the model a larger context window on its server.",
    Problem.UNKNOWN_MODEL: (
        "Set {setting} to a model that the server has. "
        "ANTHROPIC_BASE_URL must not end in /v1, which is added to it."
    ),
    Problem.TRIAL_UNAVAILABLE: (
        "The first use needs huggingface.co. Or set TIDYCHAT_LOCAL_MODEL to a folder that holds "
        "a chat model, or set ANTHROPIC_API_KEY to use Claude."
    ),
}


def fix(problem: Problem, setting: str) -> str:
    """`setting` is the environment variable that names the model."""
    return _FIXES.get(problem, "Try another model in {setting}.").format(setting=setting)


def cause(error: ModelError) -> str:
    """The problem and the server's own words, less the key."""
    key = settings.ANTHROPIC_API_KEY
    detail = error.detail.replace(key, "[key]") if key else error.detail
    return f"{error.problem.label} ({detail[:300]})" if detail else str(error.problem.label)

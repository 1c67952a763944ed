"""The engine's names, in words for the person chatting."""

from django.utils.functional import Promise
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from chatapp.memory.models import Compaction
from compaction.memory import Section, Tier, Trigger

KINDS = {
    "instruction": _("Instructions"),
    "constraint": _("Limits"),
    "preference": _("Preferences"),
    "profile": _("About you"),
    "goal": _("Goals"),
    "decision": _("Decisions"),
    "identifier": _("Names and numbers"),
    "task": _("To do"),
}

GROUPS = {"preferences": _("Preferences"), "project": _("Project"), "other": _("Other")}

SECTIONS = {
    Section.INTENT: _("What you want"),
    Section.CONCEPTS: _("Key ideas"),
    Section.ARTEFACTS: _("Code and files"),
    Section.ERRORS: _("What went wrong"),
    Section.FIXES: _("What we tried"),
    Section.COURSE: _("How we got here"),
    Section.OPEN_TASKS: _("Still to do"),
    Section.CURRENT_WORK: _("What we are on"),
    Section.NEXT_STEP: _("Next step"),
}

PARTS = {
    "tools": _("Tools"),
    "pinned": _("Pinned"),
    "facts": _("Facts"),
    "summary": _("Summary"),
    "recall": _("Recall"),
    "recent": _("Recent"),
}

_ACTIVITIES = {
    "thinking": _("Thinking…"),
    "looking back": _("Looking back through our conversation…"),
    "loading": _("Starting the trial model…"),
}

_REASONS = {
    Trigger.SIZE: _("Our conversation had grown long, so I summarised the earlier part."),
    Trigger.PAUSE: _("Our conversation had grown long, and a pause was a good moment to tidy it."),
    Trigger.HARD_LIMIT: _("Our conversation had reached the most that I can be sent at once."),
    Trigger.MANUAL: _("You asked me to."),
    Trigger.RESTART: _("You brought this summary from an earlier chat."),
    Trigger.DELETION: _("You deleted a message, so I wrote my summary again without it."),
    Trigger.EXAMPLE: _("This is an example, so I tidied earlier than I needed to."),
    Trigger.EFFECTIVE_WINDOW: _("I was carrying more than I can pay attention to."),
    Trigger.REPETITION: _("I had begun to repeat myself, so I re-read our conversation."),
    Trigger.TOOL_LOOP: _("I kept looking up the same thing, so I re-read our conversation."),
    Trigger.DRIFT: _("We had moved to a new subject, so I put the old one away."),
    Trigger.CONTRADICTION: _(
        "I said something that did not match what you had told me, so I re-read our conversation."
    ),
}


def kind(name: str) -> str | Promise:
    return KINDS.get(name, name.replace("_", " ").capitalize())


def activity(name: str) -> str:
    if name.startswith("downloading "):
        return gettext("Downloading the trial model: %(share)s") % {"share": name.split()[1]}
    return str(_ACTIVITIES.get(name, ""))


def reason(compaction: Compaction) -> str:
    if compaction.tier == Tier.MASK:
        return gettext("Some long files, logs or search results were taking up room.")
    if compaction.trigger != Trigger.CORRECTIONS:
        return str(_REASONS[Trigger(compaction.trigger)])
    (times,) = (len(s["messages"]) for s in compaction.signals if s["trigger"] == "corrections")
    if times == 2:
        return gettext("You corrected me twice, so I re-read our conversation.")
    return ngettext(
        "You corrected me, so I re-read our conversation.",
        "You corrected me %(times)d times, so I re-read our conversation.",
        times,
    ) % {"times": times}

"""Chats stored through the product's own functions, with no server and no model."""

from dataclasses import replace

from django.contrib.auth.models import User

from chatapp.llm.events import Spent
from chatapp.memory import compactions, contexts, facts, stored
from chatapp.memory.changing import changing
from chatapp.memory.models import Attempt, Manifest
from chatapp.memory.signals import reviewed
from chatapp.memory.standpoint import Standpoint
from chatapp.transcript import tree
from chatapp.transcript.branch import Branch
from chatapp.transcript.models import Chat, Message
from compaction import memory
from compaction.messages import File, Text
from compaction.outcomes import Call, Refusal
from compaction.request import Block, Request, Turn, Usage

SECRET = "zanzibar"


def new_chat(**fields):
    return Chat.objects.create(owner=User.objects.get_or_create(username="owner")[0], **fields)


def add(chat, role, *parts, under=None, **fields):
    message = Message(role=role, **fields)
    message.write(Text(part) if isinstance(part, str) else part for part in parts)
    with tree.editing(chat.pk) as locked:
        tree.add(locked, message, parent=under or locked.leaf)
    chat.refresh_from_db()
    return message


def turn(chat, *asked, usage=None, under=None, **fields):
    """Returns the reply's manifest, reviewed."""
    add(chat, "user", *asked, under=under, **fields)
    above = sum(message.tokens for message in Branch.on_show(chat).keep(chat.messages.all()))
    sent = contexts.assemble(add(chat, "assistant", "Very well.", **fields))
    sent.manifest.full_history = above
    with tree.editing(chat.pk) as locked:
        contexts.record(locked, sent, usage and Spent(usage, usage.context), 120)
    reviewed.send(Manifest, manifest=sent.manifest)
    return Manifest.objects.get(pk=sent.manifest.pk)


def compact(chat, *lines, **fields):
    """Store a compaction that follows the one that holds, with these lines as its summary."""
    summary = tuple(memory.Line(text, memory.Section.COURSE, text) for text in lines)
    with changing(chat.pk) as state:
        at = Standpoint(state.chat, state.chat.leaf)
        value = replace(at.snapshot.compaction, tier=memory.Tier.FULL, summary=summary, **fields)
        return compactions.store(
            value, at.branch, depth=at.branch.depth, parent=at.compaction, policy=at.policy
        )


def state_fact(chat, value, *, key="trip", subject="trip"):
    """Returns the stored version. It rests on the person's latest message."""
    source = chat.messages.filter(role="user").latest("pk")
    fact = memory.Fact(key, "decision", subject, value, value, source.pk, source.depth)
    with changing(chat.pk) as state:
        facts.store([memory.FactChange("set", fact)], Standpoint.settled(state.chat).branch)
    return chat.facts.latest("pk")


def secret_chat():
    """The secret stands in every place that can hold a person's words."""
    chat = new_chat(title=SECRET, instructions=SECRET)
    turn(chat, SECRET, File("0", f"{SECRET}.txt", "text/plain", SECRET))
    state_fact(chat, SECRET, key=SECRET, subject=SECRET)
    compaction = compact(chat, SECRET, focus=SECRET, core_facts=(SECRET,))
    request = Request(SECRET, (Turn("user", (Block(Text(SECRET)),)),), 100)
    Attempt.objects.create(
        chat=chat,
        compaction=compaction,
        policy=compaction.policy,
        trigger="manual",
        result="done",
        model="a model",
        calls=[stored.dump(Call(memory.Tier.FULL, request, SECRET, Usage(), 1))],
        refusals=[stored.dump(Refusal(SECRET, SECRET, SECRET, "No message has its quote."))],
    )
    return chat

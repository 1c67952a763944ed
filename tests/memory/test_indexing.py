import threading

import numpy as np

from chatapp.llm import embedding
from chatapp.memory import indexing
from chatapp.memory.models import Passage
from tests.live import Person, settle, small_talk, until


def test_an_embedder_that_is_behind_holds_up_no_tidy(ann, claude, settings, monkeypatch):
    caught_up = threading.Event()

    class Behind:
        def embed(self, texts):
            assert caught_up.wait(120)
            return np.ones((len(texts), 64), np.float32) / 8

    chats = []
    for number in range(settings.CELERY_WORKER_CONCURRENCY):
        (person := Person(f"person{number}")).has_said(small_talk(2))
        chats.append(person.chat)
    ann.has_said(small_talk(12))
    monkeypatch.setattr(embedding, "embedder", Behind)
    try:
        for chat in chats:
            indexing.request(chat)
        ann.post("tidy/")
        assert until(lambda: claude.summaries, 30)
    finally:
        caught_up.set()
    settle()
    passages = Passage.objects.filter(chat__in=chats)
    assert {row.chat_id for row in passages} == {chat.pk for chat in chats}
    assert all(row.vector for row in passages)

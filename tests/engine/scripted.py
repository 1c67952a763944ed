"""A summariser that answers from a script, and then from the transcript that it is shown."""

from chatapp.llm import embedding
from compaction.request import Completion, Usage
from compaction.tokens import count
from tests import summaries
from tests.engine.build import text_of, texts
from tests.needs import need


class Scripted:
    def __init__(self, *script, window=200_000):
        """Each step is an answer's text, a `Completion`, or an exception to raise."""
        self.script = list(script)
        self.window = window
        self.requests = []

    def complete(self, request):
        self.requests.append(request)
        step = self.script.pop(0) if self.script else self._derive(request)
        if isinstance(step, Exception):
            raise step
        if isinstance(step, Completion):
            return step
        return Completion(step, "end_turn", Usage(count(text_of(request)), output=count(step)))

    @property
    def seen(self):
        return "\n".join(map(text_of, self.requests))

    def shown(self, request=-1):
        return summaries.shown(texts(self.requests[request])[1])

    def _derive(self, request):
        summary = "add" in request.schema["properties"]
        return summaries.answer_text(texts(request)[1], summary=summary)


def real_embedder():
    embedder = embedding.embedder()
    need(embedder, "The embedding model could not be loaded.")
    return embedder

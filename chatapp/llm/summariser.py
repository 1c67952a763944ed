"""The engine's summariser, on a real model."""

from uuid import UUID

from django.conf import settings

from chatapp.llm import catalog, completions
from chatapp.llm.errors import ModelError
from chatapp.llm.models import Purpose
from compaction.inputs import SummariserDown
from compaction.request import Completion, Request


class ModelSummariser:
    def __init__(
        self,
        model_name: str = "",
        *,
        user_id: int | None = None,
        chat_id: UUID | None = None,
        purpose: str = Purpose.TIDY,
    ) -> None:
        self.model_name = model_name or settings.TIDY_MODEL
        self.user_id = user_id
        self.chat_id = chat_id
        self.purpose = purpose

    @property
    def window(self) -> int:
        return catalog.model(self.model_name).window

    def complete(self, request: Request) -> Completion:
        try:
            return completions.complete(
                request,
                self.model_name,
                purpose=self.purpose,
                user_id=self.user_id,
                chat_id=self.chat_id,
            )
        except ModelError as error:
            raise SummariserDown(str(error.problem.label)) from error

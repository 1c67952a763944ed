from django.apps import AppConfig
from django.db.models.signals import post_delete, pre_delete


class TranscriptConfig(AppConfig):
    name = "chatapp.transcript"

    def ready(self) -> None:
        from chatapp.transcript import deletion, signals
        from chatapp.transcript.search import index

        pre_delete.connect(deletion.on_chat_deleted, "transcript.Chat")
        post_delete.connect(deletion.on_attachment_deleted, "transcript.Attachment")
        signals.erasing.connect(index.on_erasing)
        post_delete.connect(index.on_chat_deleted, "transcript.Chat")

from django.apps import AppConfig
from django.db.models.signals import post_delete


class TransferConfig(AppConfig):
    name = "chatapp.transfer"

    def ready(self) -> None:
        from chatapp.memory import signals
        from chatapp.memory.models import Manifest
        from chatapp.transcript.search import index
        from chatapp.transfer import uploads

        def on_reviewed(*, manifest: Manifest, **_: object) -> None:
            index.keep_up(manifest.chat)

        post_delete.connect(uploads.on_import_deleted, "transfer.Import")
        index.connect()
        signals.reviewed.connect(on_reviewed, weak=False)

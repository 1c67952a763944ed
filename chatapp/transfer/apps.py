from django.apps import AppConfig


class TransferConfig(AppConfig):
    name = "chatapp.transfer"

    def ready(self) -> None:
        from chatapp.memory import signals
        from chatapp.memory.models import Manifest
        from chatapp.transcript.search import index

        def on_reviewed(*, manifest: Manifest, **_: object) -> None:
            index.keep_up(manifest.chat)

        index.connect()
        signals.reviewed.connect(on_reviewed, weak=False)

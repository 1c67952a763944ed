from django.apps import AppConfig


class MemoryConfig(AppConfig):
    name = "chatapp.memory"

    def ready(self) -> None:
        from chatapp.memory import erasure
        from chatapp.transcript import signals

        signals.erasing.connect(erasure.on_erasing)

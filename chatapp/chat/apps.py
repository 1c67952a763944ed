from django.apps import AppConfig
from django.conf import settings
from django.contrib.auth.signals import user_logged_out
from django.db.models.signals import post_delete, post_save


class ChatConfig(AppConfig):
    name = "chatapp.chat"

    def ready(self) -> None:
        from chatapp.chat import broadcast
        from chatapp.transcript import signals

        signals.changed.connect(broadcast.on_changed)
        post_delete.connect(broadcast.on_deleted, "transcript.Chat")
        user_logged_out.connect(broadcast.on_signed_out)
        post_save.connect(broadcast.on_user_saved, settings.AUTH_USER_MODEL)

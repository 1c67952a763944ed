from django.apps import AppConfig
from django.db.models.signals import post_delete


class TransferConfig(AppConfig):
    name = "chatapp.transfer"

    def ready(self) -> None:
        from chatapp.transfer import uploads

        post_delete.connect(uploads.on_import_deleted, "transfer.Import")

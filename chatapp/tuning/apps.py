from django.apps import AppConfig
from django.db.models.signals import post_migrate, post_save


class TuningConfig(AppConfig):
    name = "chatapp.tuning"

    def ready(self) -> None:
        from chatapp.memory.signals import reviewed
        from chatapp.transcript.signals import rated
        from chatapp.tuning import roles
        from chatapp.tuning.inspection import counting

        post_migrate.connect(roles.on_migrated, self)
        reviewed.connect(counting.on_reviewed)
        rated.connect(counting.on_rated)
        post_save.connect(counting.on_compaction_saved, "memory.Compaction")
        post_save.connect(counting.on_attempt_saved, "memory.Attempt")

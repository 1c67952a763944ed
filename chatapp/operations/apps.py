import logging
import threading

from django.apps import AppConfig

logger = logging.getLogger(__name__)


class OperationsConfig(AppConfig):
    name = "chatapp.operations"

    def ready(self) -> None:
        # Python's own hook prints the exception's message.
        threading.excepthook = lambda failure: logger.error(
            "A thread failed.", exc_info=failure.exc_value
        )

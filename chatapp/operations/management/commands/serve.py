import os
import sys
from argparse import ArgumentParser
from typing import Any

import uvicorn
from django.core.management import BaseCommand, call_command


class Command(BaseCommand):
    help = "Bring the database up to date and serve Tidy Chat."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        call_command("migrate", verbosity=0, skip_checks=True)
        self.stdout.write(f"Tidy Chat is at http://{host}:{port}/")
        uvicorn.run(
            "chatapp.asgi:application",
            host=host,
            port=port,
            lifespan="on",
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=1,
            ws_max_size=4096,
            ws_per_message_deflate=False,
        )
        # Python would wait for the worker's threads. Their jobs are handed out again.
        sys.stdout.flush()
        os._exit(0)

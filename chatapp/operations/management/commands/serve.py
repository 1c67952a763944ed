import errno
import gc
import ipaddress
import os
import socket
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import uvicorn
from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection
from django.urls import get_resolver
from filelock import FileLock, Timeout

from chatapp.accounts import invitations
from chatapp.operations import database


class Command(BaseCommand):
    help = "Bring the database up to date and serve Tidy Chat."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 for every interface")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        with _only_server(), _listen(host, port) as listener:
            database.migrate()
            call_command("clearsessions")
            _allow(host, listener)
            self._announce(settings.SITE_URL or _address(host, listener))
            connection.close()
            _serve(listener)
            # Python would wait for the worker's threads. Their jobs are handed out again.
            os._exit(0)

    def _announce(self, address: str) -> None:
        self.stdout.write(f"Tidy Chat is at {address}/ and keeps its data in {settings.DATA_DIR}")
        if first := invitations.for_first_administrator():
            self.stdout.write("Create the first administrator with this link. It works once.\n\n")
            self.stdout.write(f"    {address}{first.path}\n\n")
        if settings.REDIS_URL:
            self.stdout.write("With REDIS_URL set, tidies need a worker: celery -A chatapp worker")
        self.stdout.write("Press Ctrl-C to stop.")
        self.stdout.flush()


@contextmanager
def _only_server() -> Iterator[None]:
    """Without Redis, a second server's pages would never hear of this one's replies."""
    lock = FileLock(settings.DATA_DIR / "server.lock", blocking=False)
    try:
        if not settings.REDIS_URL:
            lock.acquire()
    except Timeout:
        raise CommandError(
            f"Tidy Chat is already running on the data folder {settings.DATA_DIR}. "
            "Stop it first, or set TIDYCHAT_DATA_DIR to another folder. "
            "To share one folder among several servers, set DATABASE_URL and REDIS_URL."
        ) from None
    yield


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise CommandError(
                f"Port {port} is in use. Stop what is using it, or add --port {port + 1} "
                f'(with make: make run ARGS="--port {port + 1}").'
            ) from None
        raise CommandError(f"Tidy Chat cannot listen on {host}, port {port}: {error}") from None
    # Connections inherit this. Without it, a small frame can wait 40 ms for the one before.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _allow(host: str, listener: socket.socket) -> None:
    """On a network it goes by any name, unless told its own. No e-mail trusts that name."""
    on_network = not ipaddress.ip_address(listener.getsockname()[0]).is_loopback
    settings.ALLOWED_HOSTS.append("*" if on_network and not settings.SITE_URL else host)


def _address(host: str, listener: socket.socket) -> str:
    bound, port = listener.getsockname()[:2]
    if ipaddress.ip_address(bound).is_unspecified:
        host = "localhost"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _serve(listener: socket.socket) -> None:
    config = uvicorn.Config(
        "chatapp.asgi:application",
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=1,
        # Longer than proxies keep an idle connection, so that none is closed as it is reused.
        timeout_keep_alive=130,
        ws_max_size=4096,
        ws_per_message_deflate=False,
    )
    # Views are imported now, before the warm-up competes with the first page for the interpreter.
    get_resolver().check()
    gc.freeze()
    # After each query, a turn waits this long for the interpreter if a job has taken it meanwhile.
    sys.setswitchinterval(0.001)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])

"""Just enough HTTP/1.1 for the SDK, with control over how a response ends."""

import asyncio
import json
import time
from http import HTTPStatus


class Connection:
    def __init__(self, reader, writer):
        self._reader, self._writer = reader, writer

    async def read(self):
        """The next request's method, target, headers and body."""
        first, *lines = (await self._reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        method, target, _ = first.split()
        fields = (line.partition(":") for line in lines)
        headers = {name.lower(): value.strip() for name, _, value in fields}
        body = await self._reader.readexactly(int(headers.get("content-length", 0)))
        return method, target, headers, body

    def send(self, status, body, headers=None):
        data = json.dumps(body).encode()
        fields = {"content-type": "application/json", "content-length": len(data)}
        self._write(_head(status, fields | (headers or {})) + data)

    def begin_events(self):
        fields = {"content-type": "text/event-stream", "transfer-encoding": "chunked"}
        self._write(_head(200, fields))

    def event(self, data):
        chunk = f"event: {data['type']}\ndata: {json.dumps(data)}\n\n".encode()
        self._write(b"%x\r\n%b\r\n" % (len(chunk), chunk))

    def end_events(self):
        self._write(b"0\r\n\r\n")

    async def hold(self, hold):
        hold.reached.set()
        until = time.monotonic() + hold.seconds
        while not hold.released.is_set() and time.monotonic() < until:
            self._check()
            await asyncio.sleep(0.01)

    def close(self):
        self._writer.close()

    def _write(self, data):
        self._check()
        self._writer.write(data)

    def _check(self):
        if self._reader.at_eof() or self._writer.is_closing():
            raise ConnectionResetError


def _head(status, fields):
    reason = "Overloaded" if status == 529 else HTTPStatus(status).phrase
    lines = [f"HTTP/1.1 {status} {reason}", *(f"{name}: {value}" for name, value in fields.items())]
    return "\r\n".join([*lines, "", ""]).encode()

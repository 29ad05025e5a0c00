"""Waitress's connections, changed so that no sender fills the disk and no reader halts the rest.

By itself waitress stores a whole request before anyone has looked at it, and lets one of its
few threads wait for as long as a streamed download is paused.
"""

import io
import socket
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from http import HTTPStatus
from threading import Lock
from typing import Any

from django.conf import settings
from waitress import create_server
from waitress.channel import ClientDisconnected, HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import WSGITask

from seamline.operations.bodies import Application
from seamline.operations.screening import ENQUIRY, Enquiry

THREADS = 16
BUFFERED_BYTES = 8 * 2**20  # Of a streamed download. One that is smaller never waits.
LONG_AFTER_S = 0.5  # From its first bytes.
MAX_LONG_DOWNLOADS = 48  # Each has a connection to the database, of which PostgreSQL allows 100.
CHUNKED_STEP_BYTES = 32 * 2**20  # A body of unknown size is screened again after each step.


def web_server(listener: socket.socket) -> Any:
    server = create_server(
        Application(),
        sockets=[listener],
        threads=THREADS,
        connection_limit=500,  # A browser holds six.
        asyncore_use_poll=True,
        max_request_body_size=sys.maxsize,  # Screening refuses with a sentence.
        outbuf_high_watermark=BUFFERED_BYTES,
        recv_bytes=2**20,
        clear_untrusted_proxy_headers=not settings.BEHIND_TLS_PROXY,
        ident="Seamline",
    )
    server.channel_class, server.long_downloads = Connection, LongDownloads(server)
    return server


class LongDownloads:
    """Downloads that take long to make or to read. Each gets a thread beyond the usual.

    Writing them to the disk instead would take as much room as their dossiers are large.
    """

    def __init__(self, server: Any) -> None:
        self._server, self._lock = server, Lock()
        self._connections: set[Connection] = set()

    def add(self, connection: "Connection") -> None:
        with self._lock:
            if connection in self._connections:
                return
            if len(self._connections) >= MAX_LONG_DOWNLOADS:
                paused_longest = min(self._connections, key=lambda each: each.last_activity)
                self._connections.remove(paused_longest)
                self._server.trigger.pull_trigger(paused_longest.handle_close)
            self._connections.add(connection)
            self._resize_pool()

    def discard(self, connection: "Connection") -> None:
        with self._lock:
            if connection in self._connections:
                self._connections.remove(connection)
                self._resize_pool()

    def _resize_pool(self) -> None:
        pool = self._server.task_dispatcher
        if pool.stop_count < len(pool.threads):  # Or else the server is shutting down.
            pool.set_thread_count(THREADS + len(self._connections))


class ScreenedRequest(HTTPRequestParser):
    allowed_bytes = 0  # How much of its body screening has let in.

    @property
    def needs_screening(self) -> bool:
        size_bytes = max(self.content_length, self.body_bytes_received)
        allowed_bytes = self.allowed_bytes or settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        return self.headers_finished and size_bytes > allowed_bytes


class Connection(HTTPChannel):
    parser_class = ScreenedRequest
    is_waiting = False  # For the answer to an enquiry.
    is_refused = False
    first_write_s = 0.0  # Of the answer that is being sent.

    def readable(self) -> bool:
        """Waitress asks this before each read, so a large body can be held back here."""
        if self.is_waiting or not super().readable():
            return False
        if not self.is_refused and self.request and self.request.needs_screening:
            self.is_waiting = True
            self.server.add_task(_Task(self._screen))
            return False
        return True

    def send_continue(self) -> None:
        if not self.request.needs_screening:
            super().send_continue()

    def received(self, data: bytes) -> bool:
        """Drop what follows a refusal. Hanging up would keep most senders from reading it."""
        return not self.is_refused and super().received(data)

    def write_soon(self, data: Any) -> int:
        self.first_write_s = self.first_write_s or time.monotonic()
        is_long = time.monotonic() - self.first_write_s > LONG_AFTER_S
        if is_long or self.total_outbufs_len > BUFFERED_BYTES:
            self.server.long_downloads.add(self)
        return super().write_soon(data)

    def service(self) -> None:
        try:
            super().service()
        finally:
            self.first_write_s = 0.0
            self.server.long_downloads.discard(self)

    def _screen(self) -> None:
        request = self.request
        size_bytes = max(request.content_length, request.body_bytes_received)
        # It is on the disk twice for a moment: as waitress received it, and as a file.
        enquiry = Enquiry(size_bytes, 2 * size_bytes - request.body_bytes_received)
        try:
            then = partial(self._resume, self._ask(enquiry), size_bytes)
        except Exception:
            self.server.trigger.pull_trigger(self.handle_close)
            raise
        self.server.trigger.pull_trigger(then)

    def _resume(self, refusal: bytes | None, size_bytes: int) -> None:
        """In the main loop, which takes no lock for its own writes while no request is served."""
        self.is_waiting = False
        if refusal:
            self.is_refused = True
            self.request.close()
            with suppress(OSError, ClientDisconnected):
                self.write_soon(refusal)
                self.socket.shutdown(socket.SHUT_WR)
        else:
            self.request.allowed_bytes = size_bytes + CHUNKED_STEP_BYTES
            if self.request.expect_continue and self.connected:
                self.send_continue()

    def _ask(self, enquiry: Enquiry) -> bytes | None:
        """The whole answer to the request's headers, if that is a refusal."""
        environ = WSGITask(self, self.request).get_environment()
        environ |= {"wsgi.input": io.BytesIO(), "CONTENT_LENGTH": "0", ENQUIRY: enquiry}
        with closing(self.server.application(environ, lambda *start: None)) as response:
            if response.status_code == HTTPStatus.CONTINUE:
                return None
            response["Connection"], response["Content-Length"] = "close", len(response.content)
            status = f"HTTP/1.1 {response.status_code} {response.reason_phrase}\r\n"
            return status.encode() + response.serialize()


class _Task:
    """A function, in the form in which waitress's threads take work."""

    def __init__(self, work: Callable[[], None]) -> None:
        self.service = work

    def cancel(self) -> None:
        pass

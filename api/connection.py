"""One client's connection, with the limits that only this level can keep.

uvicorn by itself buffers headers of any size, and waits for ever for a client that stops sending or reading.
"""

import asyncio
import weakref
from functools import cache
from http import HTTPStatus

import httptools
from starlette.requests import Request
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

from api import problems
from broker.base.errors import BrokerError, InvalidRequest, Overloaded, TooLarge
from broker.net.allowance import SMALL_BYTES, Allowance

MAX_CONNECTIONS = 10_000
MAX_HEAD_BYTES = 2**16
MAX_BODIES_BYTES = 128 * 2**20
ARRIVAL_SECONDS = 10.0
"""How long a request may take to arrive. Each `SMALL_BYTES` of its body earn as much again."""
MAX_PERIODS_SAVED = 6
"""Or a client that vanishes late in a large upload would keep its memory for an hour."""
UNREAD_SECONDS = 60.0
"""How long an answer may wait for a client that reads nothing."""

_PARTING_SECONDS = 1.0
# Most clients send a whole body before they look for the answer, so a refused one is read on, up to this.
_MAX_IGNORED_BYTES = 64 * 2**20
_PROBES = (b"GET /healthz ", b"GET /readyz ")


def is_stopping(request: Request) -> bool:
    """An answer that has no end of its own must end when this turns true."""
    return "stopping" in request.scope["state"]


@cache
def _bodies() -> Allowance:
    return Allowance(MAX_BODIES_BYTES)


class _Pipelined(Exception):
    """Stops the parser."""


class _OnePacket:
    """Sends an answer's headers with its body. uvicorn writes them apart, which wakes the client twice."""

    __slots__ = ("_cycle", "_head", "_transport", "close", "is_closing")

    def __init__(self, transport: asyncio.Transport, cycle: RequestResponseCycle) -> None:
        self._transport, self._cycle = transport, weakref.proxy(cycle)
        self.close, self.is_closing = transport.close, transport.is_closing
        self._head = b""

    def write(self, data: bytes) -> None:
        if self._cycle.expected_content_length and not self._head:  # so the rest follows
            self._head = data
        else:
            self._transport.write(self._head + data)
            self._head = b""


class Connection(HttpToolsProtocol):
    _is_arriving = True
    _is_deaf = False
    _is_stopping = False
    _head = 0
    """Bytes since the parser last handed anything on: headers, or the trailers of a chunked body."""
    _body = 0
    _ignored = 0
    _periods = 1.0
    """How many more checks the request may be found unfinished at. The first can come at any moment."""
    _unsent = 0
    _unread_for = 0.0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._is_surplus = len(self.connections) > MAX_CONNECTIONS
        self._timer = self.loop.call_later(ARRIVAL_SECONDS, self._check)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        _bodies().leave(self)
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._is_surplus and not self._is_deaf and not data.startswith(_PROBES):
            self._refuse(Overloaded(f"{MAX_CONNECTIONS:,} connections are open already. Try again shortly."))
        while data and not self._is_deaf:
            room = MAX_HEAD_BYTES - self._head
            part, data = data[:room], data[room:]
            self._head += len(part)
            self._parse(part)
            if self._head >= MAX_HEAD_BYTES:
                detail = f"The address and headers are larger than {MAX_HEAD_BYTES:,} bytes."
                self._refuse(TooLarge(detail), 431)
        if data:
            self._ignore(data)

    def _parse(self, data: bytes) -> None:
        """The parser skips the body of a request that offers an upgrade, so that is parsed again without."""
        self._unset_keepalive_if_required()
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserError:
            self._refuse(InvalidRequest("The request is not valid HTTP/1.1."), 400)
        except httptools.HttpParserUpgrade as offer:
            if self._should_upgrade():
                start = f"{self.scope['method']} %s HTTP/{self.scope['http_version']}".encode() % self.url
                lines = [b"%s: %s" % header for header in self.headers if header[0] != b"upgrade"]
                self.parser = httptools.HttpRequestParser(self)
                self._parse(b"\r\n".join([start, *lines, b"", data[offer.args[0] :]]))

    def _should_upgrade(self) -> bool:
        """If so, uvicorn starts nothing for the request."""
        return any(name == b"upgrade" for name, _ in self.headers)

    def on_message_begin(self) -> None:
        if self._is_answering:
            # Such requests could pile up without bound. HTTP has their client send them again.
            self._is_deaf, self.cycle.keep_alive = True, False
            raise _Pipelined
        self._is_arriving, self._body, self._ignored, self._periods = True, 0, 0, 1
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._head = 0
        super().on_headers_complete()
        if self.cycle and self.cycle.scope["method"] != "HEAD":  # whose answer has a length, but no body
            self.cycle.transport = _OnePacket(self.transport, self.cycle)  # type: ignore[assignment]

    def on_body(self, body: bytes) -> None:
        self._head, self._periods = 0, min(self._periods + len(body) / SMALL_BYTES, MAX_PERIODS_SAVED)
        if not self._is_answering:
            self._ignore(body)
            return
        self._body += len(body)
        if _bodies().admits(self, self._body):
            super().on_body(body)
        else:
            self._refuse(Overloaded("Too many large requests are under way. Try again shortly."))

    def on_message_complete(self) -> None:
        self._is_arriving, self._head = False, 0
        super().on_message_complete()

    def on_response_complete(self) -> None:
        if self._body > SMALL_BYTES:
            _bodies().leave(self)
        super().on_response_complete()

    def resume_writing(self) -> None:
        self._unread_for = 0
        super().resume_writing()

    def shutdown(self) -> None:
        self._is_stopping = True
        if self.cycle:
            self.cycle.scope["state"]["stopping"] = True
        self._timer.cancel()
        self._timer = self.loop.call_later(0, self._check)
        if seconds := self.config.timeout_graceful_shutdown:  # after which uvicorn would answer 500
            self.loop.call_later(seconds, self._give_up)
        super().shutdown()

    @property
    def _is_answering(self) -> bool:
        return self.cycle is not None and not (self.cycle.response_complete or self.cycle.disconnected)

    def _check(self) -> None:
        """On a timer of the connection's, so that a request costs no timer of its own."""
        pause = _PARTING_SECONDS / 4 if self._is_stopping else ARRIVAL_SECONDS
        self._timer = self.loop.call_later(pause, self._check)
        # A TLS connection that is closing waits for the client too.
        unsent = self.transport.get_write_buffer_size()
        is_stuck = unsent == self._unsent and (
            unsent or self.flow.write_paused or self.transport.is_closing()
        )
        self._unsent, self._unread_for = unsent, self._unread_for + pause if is_stuck else 0
        if self._unread_for >= (_PARTING_SECONDS if self._is_stopping else UNREAD_SECONDS):
            self.transport.abort()
        elif self._is_arriving and not self._is_stopping:
            self._check_arrival()
        elif not self._is_answering and self.timeout_keep_alive_task is None:
            # Stray bytes after an answer have stopped uvicorn's timer.
            self.timeout_keep_alive_task = self.loop.call_later(
                self.timeout_keep_alive, self.timeout_keep_alive_handler
            )

    def _check_arrival(self) -> None:
        if self.flow.read_paused:  # so it is the client that waits
            return
        if self._periods >= 1:
            self._periods -= 1
        elif self._head or self._is_answering:
            self._refuse(InvalidRequest("The request has stopped arriving, or arrives too slowly."), 408)
        else:  # it has asked nothing, or has had its answer
            self.transport.close()

    def _give_up(self) -> None:
        if self._is_answering:
            self._refuse(Overloaded("The broker is stopping. Try again, with the same Idempotency-Key."))

    def _ignore(self, data: bytes) -> None:
        self._ignored += len(data)
        if self._ignored > _MAX_IGNORED_BYTES:
            self.transport.close()

    def _refuse(self, error: BrokerError, status: int | None = None) -> None:
        """Answer in the application's place, which then sees a client that has hung up."""
        if self._is_deaf or self.transport.is_closing():
            return
        self._is_deaf = True
        if not (self._is_answering and self.cycle.response_started):
            answer = problems.refusal(error, status)
            lines = [f"HTTP/1.1 {answer.status_code} {HTTPStatus(answer.status_code).phrase}".encode()]
            lines += [b"%s: %s" % header for header in (*answer.raw_headers, (b"connection", b"close"))]
            self.transport.write(b"\r\n".join([*lines, b"", answer.body]))
        if self._is_answering:
            self.cycle.disconnected, self.cycle.body = True, bytearray()
            self.cycle.message_event.set()
        _bodies().leave(self)
        # To close with input unread would reset the connection, and the answer could be lost.
        self.flow.resume_reading()
        self.loop.call_later(_PARTING_SECONDS, self.transport.close)

"""The network. It balances requests over a broker's processes, and drops, delays and duplicates messages.

Brokers reach each other through a loopback port for each seller. Clients run in this process, so they call
`Proxy.send` directly.
"""

import asyncio
import contextlib
import time
from collections import Counter
from typing import NamedTuple

import aiohttp
from aiohttp import web
from yarl import URL

from tests.faults.federation import PEER_TIMEOUT_SECONDS
from tests.faults.history import Delivery
from tests.support.waiting import free_port

MESSAGE_FAULTS = (
    "drop request",
    "drop reply",
    "delay request",
    "delay reply",
    "duplicate request",
    "duplicate reply",
)
FAULT_RATE = 0.3
"""The share of a broker's messages that an active fault affects."""
LONGEST_DELAY_SECONDS = 3 * PEER_TIMEOUT_SECONDS
"""Long enough for the sender to give up, retry, and go on to its next call."""


class Request(NamedTuple):
    method: str
    path: str
    headers: dict[str, str]
    body: bytes


class Reply(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


class Proxy:
    def __init__(self, http, sites, history, random):
        self._http, self._sites, self._history, self._random = http, sites, history, random
        self.endpoints = {name: Endpoint(self, name) for name in sites}
        self.active_faults = []
        """Pairs of a broker and a fault that currently applies to its messages."""
        self.paused = set()
        """Paused processes. They get few requests, as from a load balancer whose checks begin to fail."""
        self.fault_counts = Counter()
        self._saved_replies = {}
        self._in_flight = set()

    async def __aenter__(self):
        for endpoint in self.endpoints.values():
            await endpoint.open()
        return self

    async def __aexit__(self, *_):
        for endpoint in self.endpoints.values():
            await endpoint.remove()
        for task in self._in_flight:
            task.cancel()
        await asyncio.gather(*self._in_flight, return_exceptions=True)

    async def drain(self):
        """Wait until no delayed message is left."""
        while self._in_flight:
            await asyncio.wait(self._in_flight)

    async def send(self, broker, request):
        """Return the reply, or None for a broken connection. Delivery goes on if the sender gives up."""
        return await asyncio.shield(self._launch(self._transmit(broker, request)))

    async def _transmit(self, broker, request):
        key = request.headers.get("Idempotency-Key")
        if reply := self._saved_replies.pop((broker, key), None):
            self.fault_counts["duplicate reply"] += 1
            return reply
        active = [
            fault
            for target, fault in self.active_faults
            if target == broker and self._random.random() < FAULT_RATE
        ]
        fault = self._random.choice(active) if active else None
        if fault == "duplicate reply":
            # HTTP has one reply for each request, so an old one can only come as the answer to a retry.
            reply = await self._deliver(broker, request, fault)
            if key and reply:
                self._saved_replies[broker, key] = reply
            return None if key else reply
        if fault:
            self.fault_counts[fault] += 1
        if fault == "drop request":
            return await self._lost_message()
        if fault == "duplicate request":
            delay = self._random.choice([0, self._delay()])
            self._launch(self._deliver(broker, request, fault, after=delay))
        delay = self._delay() if fault == "delay request" else 0
        reply = await self._deliver(broker, request, fault, after=delay)
        if fault == "delay reply":
            await asyncio.sleep(self._delay())
        return await self._lost_message() if fault == "drop reply" else reply

    async def _deliver(self, broker, request, fault, after=0):
        if after:
            await asyncio.sleep(after)
        processes = sorted(self._sites[broker].processes, key=self._preference)
        began, reply = time.time(), None
        for process in processes:
            url = URL(process.url + request.path, encoded=True)
            try:
                async with self._http.request(
                    request.method, url, headers=request.headers, data=request.body or None
                ) as response:
                    reply = Reply(response.status, _end_to_end(response.headers), await response.read())
            except aiohttp.ClientConnectorError:
                continue
            except (aiohttp.ClientError, TimeoutError):
                pass
            line, key = f"{request.method} {request.path}", request.headers.get("Idempotency-Key")
            self._history.deliveries.append(
                Delivery(
                    began, time.time(), f"{broker}-{process.port}", line, key, fault, reply and reply.status
                )
            )
            break
        return reply

    def _preference(self, process):
        return self._random.random() + 0.7 * (process in self.paused)

    async def _lost_message(self):
        """A loss shows as a broken connection, as silence, or as a gateway's error page."""
        symptom = self._random.choice(["cut", "silence", "gateway"])
        if symptom == "silence":
            await asyncio.sleep(PEER_TIMEOUT_SECONDS + 0.2)
        return Reply(self._random.choice([502, 504]), {}, b"") if symptom == "gateway" else None

    def _delay(self):
        return LONGEST_DELAY_SECONDS * self._random.random() ** 2

    def _launch(self, work):
        task = asyncio.create_task(work)
        self._in_flight.add(task)
        task.add_done_callback(self._in_flight.discard)
        return task


class Endpoint:
    """The address at which a seller's peers reach it."""

    def __init__(self, proxy, broker):
        self._proxy, self._broker, self._port = proxy, broker, free_port()
        self.url = f"http://127.0.0.1:{self._port}"
        self._runner = self._listener = None

    async def open(self):
        if self._runner is None:
            self._runner = web.ServerRunner(web.Server(self._handle, access_log=None), shutdown_timeout=0.1)
            await self._runner.setup()
        self._listener = web.TCPSite(self._runner, "127.0.0.1", self._port, backlog=1024)
        await self._listener.start()

    async def close(self):
        """Refuse new connections, so that a buyer knows for certain that its call had no effect."""
        listener, self._listener = self._listener, None
        await listener.stop()

    async def remove(self):
        await self._runner.cleanup()

    async def _handle(self, request):
        reply = None
        with contextlib.suppress(ConnectionError):  # its sender was killed
            body = await request.read()
            if self._listener:
                message = Request(request.method, request.raw_path, _end_to_end(request.headers), body)
                reply = await self._proxy.send(self._broker, message)
        if reply is None and request.transport:
            request.transport.abort()
        status, headers, body = reply or Reply(502, {}, b"")
        return web.Response(status=status, headers=headers, body=body)


def _end_to_end(headers):
    hop = ("host", "connection", "content-length", "transfer-encoding")
    return {name: value for name, value in headers.items() if name.lower() not in hop}

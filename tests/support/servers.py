"""Small HTTP servers on loopback: one that runs a given handler, and a proxy that drops messages."""

import asyncio
import contextlib
import json
from dataclasses import dataclass
from unittest import mock

from aiohttp import web
from yarl import URL


@contextlib.asynccontextmanager
async def serving(handler, tls=None):
    """Yield the URL at which `handler` answers every request."""
    runner = web.ServerRunner(web.Server(handler, handler_cancellation=True), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=tls).start()
    try:
        yield f"http{'s' if tls else ''}://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


async def never_respond(_):
    await asyncio.Event().wait()


@dataclass
class Fault:
    request: str
    """A substring of the `METHOD /path` of the affected requests."""
    forward: bool
    """Whether the broker behind the proxy gets the request."""
    status: int | None
    """What the caller gets in place of the reply. None aborts the connection."""
    times: float


class Proxy:
    def __init__(self, http, target):
        self.http, self.target = http, target
        self.faults = []
        self.seen = []
        """Each request as (`METHOD /path`, the status from behind the proxy or None)."""
        self.kept = []
        """The requests that were not forwarded. A test can `deliver` them later."""

    def lose_reply(self, request, *, times=1, status=None):
        self.faults.append(Fault(request, True, status, times))

    def lose_request(self, request, *, times=1, status=None):
        self.faults.append(Fault(request, False, status, times))

    def heal(self):
        self.faults.clear()

    def count(self, request):
        return sum(request in line for line, _ in self.seen)

    async def deliver(self, method, path, headers, body):
        url = URL(self.target.url + path, encoded=True)
        async with self.http.request(method, url, headers=headers, data=body) as reply:
            return web.Response(status=reply.status, headers=reply.headers, body=await reply.read())

    async def handle(self, request):
        line = f"{request.method} {request.path}"
        message = (request.method, request.raw_path, request.headers, await request.read())
        fault = next((fault for fault in self.faults if fault.request in line and fault.times > 0), None)
        if fault:
            fault.times -= 1
        reply = None
        if fault is None or fault.forward:
            reply = await asyncio.shield(self.deliver(*message))
        else:
            self.kept.append(message)
        self.seen.append((line, None if reply is None else reply.status))
        if fault is None:
            return reply
        if fault.status is None:
            request.transport.abort()
        return web.Response(status=fault.status or 200)


@contextlib.contextmanager
def overcharge(proxy, path_end, amount, **fields):
    """Make the seller behind the proxy answer these requests with another price for the contract."""
    deliver = proxy.deliver

    async def with_other_price(method, path, headers, body):
        reply = await deliver(method, path, headers, body)
        if not path.endswith(path_end) or reply.status != 200:
            return reply
        answer = json.loads(reply.body)
        answer.get("broker", answer)["price"]["amount"] = amount
        answer.update(fields)
        kept = {name: value for name, value in reply.headers.items() if name.lower() != "content-length"}
        return web.Response(headers=kept, body=json.dumps(answer).encode())

    with mock.patch.object(proxy, "deliver", with_other_price):
        yield

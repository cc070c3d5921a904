"""ASGI middleware for the limits on requests in flight. `api.connection` has the limits on connections.

The size of a single body is limited by its route's `max_body_size`.
"""

import asyncio
from time import monotonic

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from api import connection, problems
from broker.base.errors import InvalidRequest, Overloaded
from broker.net.memory_budget import SMALL_BYTES, MemoryBudget

MAX_BODIES_BYTES = 128 * 2**20
"""The memory that all large bodies in one process may take together."""
BODY_SECONDS = 10.0
"""The time that a body has to arrive. Each `SMALL_BYTES` received add the same time again."""
IDLE_TIMEOUT_SECONDS = 60.0
"""The longest pause within a body. Otherwise a stalled upload could hold its memory for an hour."""


class RequestTimeout(InvalidRequest):
    status = 408


class BodyLimitsMiddleware:
    """Rejects a body that arrives too slowly (408), or that does not fit the shared memory budget (503)."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self.budget = MemoryBudget(MAX_BODIES_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        size, seconds_left, more_body = 0, BODY_SECONDS, True

        async def receive_within_limits() -> Message:
            nonlocal size, seconds_left, more_body
            if not more_body:  # a streaming response is waiting for the client to disconnect
                return await receive()
            waiting_since = monotonic()
            try:
                async with asyncio.timeout(seconds_left):
                    message = await receive()
            except TimeoutError:
                raise RequestTimeout("The body has stopped arriving, or arrives too slowly.") from None
            received, more_body = len(message.get("body", b"")), message.get("more_body", False)
            size += received
            seconds_left += BODY_SECONDS * received / SMALL_BYTES - (monotonic() - waiting_since)
            seconds_left = min(seconds_left, IDLE_TIMEOUT_SECONDS)
            if not self.budget.try_grow(receive, size):
                raise Overloaded("Too many large requests are in progress. Try again shortly.")
            return message

        try:
            await self.app(scope, receive_within_limits, send)
        finally:
            self.budget.release(receive)


class ShutdownMiddleware:
    """Answers 503 to a request that the server cancels when the grace period ends. uvicorn would send 500."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        response_started = False

        async def send_and_track(message: Message) -> None:
            nonlocal response_started
            response_started = True
            await send(message)

        try:
            await self.app(scope, receive, send_and_track)
        except asyncio.CancelledError:
            if response_started or not connection.is_shutting_down(scope):
                raise
            error = Overloaded("The broker is stopping. Try again, with the same Idempotency-Key.")
            await problems.error_response(error)(scope, receive, send)

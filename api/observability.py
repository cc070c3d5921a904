"""ASGI middleware that gives each request an id, records its latency and logs it."""

import logging
import re
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from broker.telemetry import logs, metrics

log = logging.getLogger("api.requests")

_HEADER = logs.REQUEST_ID_HEADER.lower().encode()
_VALID_ID = re.compile(rb"[-\w.:=+/@]{1,128}")


class ObservabilityMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        started_at, request_id = perf_counter(), _client_request_id(scope) or logs.new_request_id()
        # The variable is never reset: each request has its own task, and the server logs a crash in it later.
        logs.request_id.set(request_id)
        response_started = False

        async def send_with_id(message: Message) -> None:
            nonlocal response_started
            if message["type"] == "http.response.start":
                response_started = True
                message["headers"] = [*message.get("headers", ()), (_HEADER, request_id.encode())]
                _record(scope, message["status"], perf_counter() - started_at)
            await send(message)

        try:
            await self.app(scope, receive, send_with_id)
        except Exception:
            if not response_started:
                _record(scope, 500, perf_counter() - started_at)
            raise


def _client_request_id(scope: Scope) -> str | None:
    """A malformed id is ignored and not rejected, because a proxy may have added it."""
    for name, value in scope["headers"]:
        if name == _HEADER and _VALID_ID.fullmatch(value):
            return str(value, "ascii")
    return None


def _record(scope: Scope, status: int, seconds: float) -> None:
    # The label is the route's pattern, because the path is the caller's text and may contain a secret.
    route, method = scope.get("route"), scope["method"]
    method, pattern = (method, route.path) if route and method in route.methods else ("other", "other")
    metrics.request_seconds(method, pattern, status).observe(seconds)
    # A 409 is usually a lost race for capacity, which is normal and happens thousands of times.
    is_routine = status < 400 or status == 409
    level = logging.DEBUG if is_routine else logging.INFO if status < 500 else logging.WARNING
    if log.isEnabledFor(level):
        client = scope["client"][0] if scope.get("client") else None
        fields = logs.fields(
            method=method, route=pattern, status=status, seconds=round(seconds, 6), client=client
        )
        log.log(level, "%s %s answered %d in %.1f ms", method, pattern, status, seconds * 1000, extra=fields)

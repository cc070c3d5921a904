"""Gives each request an id, times its answer, and logs it.

Plain ASGI around the whole application: that is the cheapest way, and it also sees the answer to a crash.
"""

import logging
import re
from collections.abc import Awaitable
from time import perf_counter

from starlette.types import Message, Scope, Send

from broker.telemetry import logs, metrics

log = logging.getLogger("api.requests")

_HEADER = logs.REQUEST_ID_HEADER.lower().encode()
_is_id = re.compile(rb"[-\w.:=+/@]{1,128}").fullmatch


def begin(scope: Scope, send: Send) -> Send:
    """Return the `send` to answer with. The id stays set, as the server runs each request in its own task."""
    started, id = perf_counter(), _given_id(scope) or logs.new_request_id()
    logs.request_id.set(id)

    def observed(message: Message) -> Awaitable[None]:
        if message["type"] == "http.response.start":
            message["headers"] = [*message.get("headers", ()), (_HEADER, id.encode())]
            _note(scope, message["status"], perf_counter() - started)
        return send(message)

    return observed


def _given_id(scope: Scope) -> str | None:
    """An odd one is passed over, not refused: a proxy may have added it, which the caller cannot help."""
    for name, value in scope["headers"]:
        if name == _HEADER and _is_id(value):
            return str(value, "ascii")
    return None


def _note(scope: Scope, status: int, seconds: float) -> None:
    # The route's pattern, and never the path: that is the caller's text, and may hold a secret.
    route, method = scope.get("route"), scope["method"]
    method, pattern = (method, route.path) if route and method in route.methods else ("other", "other")
    metrics.request_seconds(method, pattern, status).observe(seconds)
    # Losing a race for capacity is ordinary business, and comes in thousands.
    is_ordinary = status < 400 or status == 409
    level = logging.DEBUG if is_ordinary else logging.INFO if status < 500 else logging.WARNING
    if log.isEnabledFor(level):
        client = scope["client"][0] if scope.get("client") else None
        facts = logs.fields(
            method=method, route=pattern, status=status, seconds=round(seconds, 6), client=client
        )
        log.log(level, "%s %s answered %d in %.1f ms", method, pattern, status, seconds * 1000, extra=facts)

"""Log output for the long-running commands, and the request id that correlates lines across brokers."""

import json
import logging
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any, Literal

from broker.base.names import printable

Format = Literal["auto", "text", "json"]

REQUEST_ID_HEADER = "X-Request-ID"
request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
"""The id of the request that the current task is working for."""


def new_request_id() -> str:
    # The id is not a secret, so it does not need the system's random source.
    return f"{random.getrandbits(64):016x}"


@contextmanager
def on_behalf_of(id: str | None) -> Iterator[None]:
    """Log with an earlier request's id, or with a new id if no request started the work."""
    before = request_id.set(id or new_request_id())
    try:
        yield
    finally:
        request_id.reset(before)


def fields(**values: object) -> dict[str, Any]:
    """Return an `extra` for a log call, whose values become fields of the JSON line."""
    return {"fields": values}


def configure(level: str, format: Format) -> None:
    is_text = format == "text" or (format == "auto" and sys.stderr.isatty())
    handler = logging.StreamHandler()
    handler.setFormatter(TextLines() if is_text else JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.captureWarnings(True)
    # Libraries stay at WARNING: below that, some of them print statements and bodies, secrets included.
    for name in ("broker", "api"):
        logging.getLogger(name).setLevel(level.upper())


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": _time(record),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage().rstrip(),
            "requestId": request_id.get(),
            **getattr(record, "fields", {}),
            "exception": self.formatException(record.exc_info) if record.exc_info else None,
        }
        # The output is ASCII, so untrusted text cannot inject a line break or a terminal escape sequence.
        return json.dumps({name: value for name, value in line.items() if value is not None}, default=str)


class TextLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        id = request_id.get()
        source = f"{record.name} [{id}]" if id else record.name
        lines = [f"{_time(record)} {record.levelname} {source}: {record.getMessage().rstrip()}"]
        if record.exc_info:  # indented, so that a message inside it cannot forge a log line
            lines += [f"    {line}" for line in self.formatException(record.exc_info).split("\n")]
        return "\n".join(map(printable, lines))


def _time(record: logging.LogRecord) -> str:
    moment = datetime.fromtimestamp(record.created, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")

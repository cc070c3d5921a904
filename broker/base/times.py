"""How a time is written in a message or a CR."""

from datetime import UTC, datetime


def format_time(time: datetime) -> str:
    """Return the time in RFC 3339 format, in UTC, to the second."""
    return f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"

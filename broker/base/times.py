"""How a time is written in a message or a CR."""

from datetime import UTC, datetime


def format_time(time: datetime) -> str:
    """RFC 3339 in UTC, to the second."""
    return f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"

"""A clock that a test can move forward, for the brokers that run in the test's own process.

Every deadline is compared with `broker.db.Now`, so `install` recompiles that construct as the product's own
SQL plus an offset. Compiled statements are cached, so the offset is looked up when a statement runs: SQLite
calls back into this module, and PostgreSQL reads a server setting.

Time keeps passing at its normal rate. Brokers in other processes, and timers in Python such as timeouts,
caches and the pause between two runs of a job, do not see the offset.
"""

import asyncio
from datetime import UTC, datetime, timedelta

from sqlalchemy import Pool, event
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.compiler import compiles

from broker.db import Now

_SETTING = "tests.clock_offset"


class Clock:
    """There is one for each test process, so all brokers of a test agree on the time."""

    def __init__(self):
        self._offset = 0.0
        self._servers = set()

    def now(self):
        return datetime.now(UTC) + timedelta(seconds=self._offset)

    async def advance(self, seconds):
        """Every statement that starts after this returns sees the new time, even within a transaction."""
        assert seconds >= 0, "The clock only moves forward."
        await asyncio.to_thread(self._set_offset, self._offset + seconds)

    async def advance_past(self, timestamp):
        """Advance to just after a time in the API's format, such as a reservation's `expiresAt`."""
        remaining = datetime.fromisoformat(timestamp) - self.now()
        await self.advance(max(remaining.total_seconds(), 0) + 0.01)

    def attach(self, server):
        """Move the time on this PostgreSQL server too, until the next `reset`."""
        self._servers.add(server)

    def reset(self):
        if self._offset:
            self._set_offset(0.0)
        self._servers.clear()

    def install(self):
        """Call this once, before any statement is compiled."""
        on_sqlite, on_postgres = (Now().compile(dialect=each.dialect()) for each in (sqlite, postgresql))

        @compiles(Now, "sqlite")
        def shifted_on_sqlite(*_, **__):
            return f"strftime('%Y-%m-%d %H:%M:%f000', {on_sqlite}, clock_offset())"

        @compiles(Now, "postgresql")
        def shifted_on_postgres(*_, **__):
            return f"({on_postgres} + CAST(coalesce(current_setting('{_SETTING}', true), '0') AS interval))"

        @event.listens_for(Pool, "connect")
        def define_offset_function(connection, _):
            if hasattr(connection, "create_function"):
                # SQLite calls a deterministic function once for each statement, not for each row.
                connection.create_function("clock_offset", 0, self._interval, deterministic=True)

    def _interval(self):
        return f"{self._offset:.3f} seconds"

    def _set_offset(self, seconds):
        self._offset = seconds
        for server in self._servers:
            server.configure(_SETTING, self._interval())


CLOCK = Clock()

"""Notices a PostgreSQL that has gone silent: frozen, cut off, or replaced by another at its address.

No time limit on statements can tell that from a long import or a wait for a lock. So when a connection has
been out for a while, a new one asks the server, and those that wait in vain are closed under their callers.
"""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakSet

import asyncpg
from sqlalchemy import event
from sqlalchemy.ext.asyncio import AsyncEngine

log = logging.getLogger(__name__)

DOUBT_SECONDS = 1.0
SILENCE_SECONDS = 5.0
_STEPS = 25

# One that has been idle for so long has either not got its statement, or has answered into the void.
_AT_WORK = (
    "SELECT pid FROM pg_stat_activity WHERE usename = session_user"
    " AND (state <> 'idle' OR state_change > now() - make_interval(secs => $1))"
)


class Watchdog:
    def __init__(self, engine: AsyncEngine, dsn: str) -> None:
        self._dsn = dsn
        self._open: WeakSet[Any] = WeakSet()
        self._out: dict[object, tuple[float, Any]] = {}
        """Since when each has been in use, and the driver's connection once there is one."""
        self._returned_at = 0.0
        self._is_silent = False
        self._watching: asyncio.Task[None] | None = None
        event.listen(engine.sync_engine, "checkout", self._taken)
        event.listen(engine.sync_engine, "checkin", self._returned)
        event.listen(engine.sync_engine, "connect", lambda made, _: self._open.add(made.driver_connection))

    @contextmanager
    def connecting(self) -> Iterator[None]:
        """Fails at once while the server is known to be silent, so that callers do not pile up."""
        if self._is_silent:
            raise ConnectionError("it does not answer")
        self._watching = self._watching or asyncio.create_task(self._watch())
        self._out[attempt := object()] = time.monotonic(), None
        try:
            yield
        finally:
            del self._out[attempt]

    def hang_up(self) -> None:
        for connection in list(self._open):
            connection.terminate()

    async def stop(self) -> None:
        if watching := self._watching:
            self._watching = None
            watching.cancel()
            await asyncio.wait([watching])

    def _taken(self, connection: Any, record: object, _: object) -> None:
        self._out[record] = time.monotonic(), connection.driver_connection

    def _returned(self, connection: object, record: object) -> None:
        self._out.pop(record, None)
        if connection is not None:  # so it has not failed
            self._returned_at = time.monotonic()

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(DOUBT_SECONDS / 2)
            now = time.monotonic()
            if self._is_silent or any(now - since > DOUBT_SECONDS for since, _ in self._out.values()):
                await self._examine(now)

    async def _examine(self, started: float) -> None:
        try:
            at_work = await self._ask_in_time()
        except (OSError, asyncpg.InterfaceError, asyncpg.ConnectionDoesNotExistError):  # or timed out
            if self._returned_at < started and not self._is_silent:
                log.warning("The database does not answer")
                self._is_silent = True
                self.hang_up()
            return
        except Exception:  # a refusal, such as for too many clients, is a sign of life too
            at_work = None
        self._is_silent = False
        if at_work is not None:
            self._drop_lost(at_work, started)

    async def _ask_in_time(self) -> set[int] | None:
        """Waits in short steps, so that a stall of this process is not taken for the server's silence."""
        asking = asyncio.create_task(self._ask())
        try:
            for _ in range(_STEPS):
                await asyncio.wait([asking], timeout=SILENCE_SECONDS / _STEPS)
                if asking.done():
                    return asking.result()
            raise TimeoutError
        finally:
            asking.cancel()
            await asyncio.gather(asking, return_exceptions=True)

    async def _ask(self) -> set[int] | None:
        """The server's processes that are at work, or None behind a pooler, which hides their numbers."""
        connection = await asyncpg.connect(self._dsn, server_settings={"application_name": "broker"})
        try:
            found = {row[0] for row in await connection.fetch(_AT_WORK, SILENCE_SECONDS)}
            own = connection.get_server_pid()
            await connection.close()
        finally:
            connection.terminate()
        return found if own in found else None

    def _drop_lost(self, at_work: set[int], asked_at: float) -> None:
        taken = {one: since for since, one in self._out.values() if one and not one.is_closed()}
        lost = {
            one
            for one, since in taken.items()
            if asked_at - since > SILENCE_SECONDS and one.get_server_pid() not in at_work
        }
        if lost:
            log.warning("Closing %d connections that the database no longer serves", len(lost))
            # Those in the pool have most likely met the same fate.
            for connection in lost | (set(self._open) - set(taken)):
                connection.terminate()

"""Whether this process can do its work: the database answers, and has room for a write."""

import asyncio
import os
import secrets
import time
from pathlib import Path

from sqlalchemy import select

from broker.base.errors import Overloaded
from broker.db import Now, UnitOfWork
from broker.runtime.context import Context, Fact

ANSWER_SECONDS = 3.0
RECHECK_SECONDS = 1.0
"""Anyone may call a probe, so its checks are shared for this long."""

ROOM_BYTES = 2**18
# A changed row could fit into a page that is there already, and a temporary file cannot.
_TRIAL_ON_POSTGRES = (
    "UPDATE facts SET value = value WHERE false;"  # refused by a read-only server
    "SET LOCAL work_mem = '64kB'; SET LOCAL temp_tablespaces = '';"
    "SELECT count(*) FROM generate_series(1, 20000)"
)
_SILENT = "The database does not answer."
_FULL = "The database takes no writes: its disk is full, or it is read-only or locked."


async def obstacle(ctx: Context) -> str | None:
    try:
        # Shielded, since to cancel a statement is to wait for the server once more.
        return await asyncio.wait_for(asyncio.shield(ctx.singleton(_Checks).run()), ANSWER_SECONDS)
    except TimeoutError:
        return _SILENT


class _Checks:
    def __init__(self, ctx: Context) -> None:
        self._db = ctx.db
        self._check: asyncio.Task[str | None] | None = None
        self._trial: asyncio.Task[None] | None = None
        self._tried_at = self._passed_at = 0.0
        self._takes_writes = True
        ctx.cleanup.push_async_callback(self._finish)

    def run(self) -> asyncio.Task[str | None]:
        if self._check is None or self._check.done():
            self._check = asyncio.create_task(self._find_obstacle())
        return self._check

    async def _finish(self) -> None:
        await asyncio.gather(*filter(None, (self._check, self._trial)), return_exceptions=True)

    async def _find_obstacle(self) -> str | None:
        try:
            await self._db.rows(select(Now()))
        except Overloaded:
            return _SILENT
        is_due = time.monotonic() - self._tried_at > RECHECK_SECONDS
        if self._trial is None or (self._trial.done() and is_due):
            self._trial = asyncio.create_task(self._try_writing())
        # Behind a long write of another's, the last verdict stands.
        await asyncio.wait([self._trial], timeout=ANSWER_SECONDS / 6)
        return None if self._takes_writes else _FULL

    async def _try_writing(self) -> None:
        db, started = self._db, time.monotonic()
        try:
            if not db.is_sqlite:
                await db.transact(lambda uow: uow.driver.run(_TRIAL_ON_POSTGRES), clock=False)
            elif db.write_failed_at > self._passed_at:  # only then, to spare an idle broker's disk
                await db.transact(_fill, clock=False)
                await db.transact(_empty, clock=False)
            self._takes_writes = not db.is_sqlite or _has_room(Path(db.engine.url.database or ""))
            self._passed_at = started
        except (Overloaded, OSError):
            self._takes_writes = False
        self._tried_at = time.monotonic()


async def _fill(uow: UnitOfWork) -> None:
    await uow.lock(Fact, "room")
    uow.put(Fact(id="room", value=secrets.token_hex(ROOM_BYTES // 2)))


async def _empty(uow: UnitOfWork) -> None:
    if filler := await uow.lock(Fact, "room"):
        uow.delete(filler)


def _has_room(file: Path) -> bool:
    disk = os.statvfs(file)
    return not disk.f_blocks or disk.f_bavail * disk.f_frsize >= ROOM_BYTES  # some report no size at all

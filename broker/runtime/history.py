"""The marks of this broker's own history. `domain.history` explains how peers use them.

A process has one row, which it writes before its first message to a peer. After trade it moves that row on in
the background, at most once a second, so no claim waits for it. A buyer also moves it on now and then while
it only polls its sellers, so that a copy of an idle buyer falls behind too.
"""

import asyncio
import secrets
import time
from contextlib import suppress
from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from broker.base.errors import Overloaded
from broker.db import Base, Transaction
from broker.domain.history import Answer, Challenge, Mark
from broker.runtime.background import PeriodicJob, enqueue
from broker.runtime.context import Context, KeyValue

ADVANCE_SECONDS = 1.0
IDLE_ADVANCE_SECONDS = 30.0

_RESTORED = "restored"


class Run(Base):
    """The latest mark of one process, which stands for all its earlier marks."""

    __tablename__ = "history_runs"

    id: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int]


class OwnHistory:
    """This process's marks. Each audience is shown its own identity, so that no peer can pose as another."""

    def __init__(self, ctx: Context) -> None:
        self._ctx, self.run = ctx, secrets.token_hex(8)
        self._stored_node_id = ""
        self._first_write = asyncio.Lock()
        self._has_tried = False
        self._advanced_at = time.monotonic()
        self._positions: dict[str, int] = {}
        """How far each run is known to have come."""

    async def mark(self, audience: str) -> Mark | None:
        """Return this process's latest mark, or None if the database has not taken one yet."""
        if self.run not in self._positions:
            await self._write_first_mark()
        if self.run not in self._positions:
            self.advance_soon()
            return None
        identity = self._ctx.cipher.fingerprint(f"history of {self._stored_node_id} for {audience}".encode())
        return Mark(identity=identity, run=self.run, position=self._positions[self.run])

    async def _write_first_mark(self) -> None:
        """Only the first messages wait for this, so a database that takes no writes does not delay each."""
        async with self._first_write:
            if not self._has_tried:
                self._has_tried = True
                with suppress(Overloaded):
                    await self.advance()

    @property
    def is_mark_old(self) -> bool:
        return time.monotonic() - self._advanced_at > IDLE_ADVANCE_SECONDS

    def advance_soon(self) -> None:
        enqueue(self._ctx, _ADVANCE, "")

    async def advance(self) -> None:
        async def work(tx: Transaction) -> tuple[str, int]:
            # The stored node id is used, because a copy may be started with another BROKER_NODE_ID.
            await tx.load(KeyValue, ["node-id"], lock=False)
            run = await tx.lock(Run, self.run) or tx.add(Run(id=self.run, position=0))
            run.position = max(run.position + 1, _position(tx.now))
            return tx.get(KeyValue, "node-id").value, run.position

        self._stored_node_id, self._positions[self.run] = await self._ctx.db.transact(work)
        self._advanced_at = time.monotonic()

    async def answer(self, challenge: Challenge | None, audience: str) -> Answer | None:
        """Return whether the database has the mark, or None if it cannot tell or the mark is another's."""
        if self._ctx.restore.is_pending:  # its admin knows of the marks that it lacks: see `record_restore`
            return None
        if challenge and (own := await self.mark(audience)) and challenge.mark.identity == own.identity:
            with suppress(Overloaded):
                return Answer(challenge=challenge, found=await self._has(challenge.mark))
        return None

    async def _has(self, mark: Mark) -> bool:
        for id in (mark.run, _RESTORED):
            if self._positions.get(id, -1) < mark.position and (run := await self._ctx.db.find(Run, id)):
                self._positions[id] = run.position
            if self._positions.get(id, -1) >= mark.position:
                return True
        return False


async def record_restore(tx: Transaction) -> None:
    """Make a database that is known to be restored answer for every mark until now, including those it lost.

    Its peers then do not flag it. If the original still runs, that lacks the marks which follow.
    """
    await tx.session.merge(Run(id=_RESTORED, position=_position(tx.now)))


def _position(moment: datetime) -> int:
    return int(moment.timestamp() * 1e6)


async def _advance(ctx: Context, _: str) -> None:
    await ctx.singleton(OwnHistory).advance()
    await asyncio.sleep(ADVANCE_SECONDS)  # trade in the meantime queues one more run


_ADVANCE = PeriodicJob("advance-history", _advance)

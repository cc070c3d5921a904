"""Marks a database as restored although it has its identity, as a restored disk or base backup does."""

from broker import events
from broker.db import Transaction, identity
from broker.domain.principal import SYSTEM
from broker.runtime.context import Context


async def mark_restored(ctx: Context, why: str) -> None:
    async def work(tx: Transaction) -> None:
        if not await tx.session.scalar(identity.MISMATCH):
            await identity.disown(tx)
            before, after = {"restored": False}, {"restored": True}
            events.record(tx, SYSTEM, "database.restored", "database", why, before=before, after=after)

    await ctx.db.transact(work)
    ctx.restore.update(True)

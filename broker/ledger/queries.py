"""The ledger's sweep, and the sums that others ask of it."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, func, select

from broker.db import Now, Prepared, among
from broker.domain.amounts import RESOURCES, Amounts
from broker.ledger.group_commit import commit
from broker.ledger.locking import Needs
from broker.ledger.model import Hold
from broker.runtime.context import Context

_DUE = Prepared(select(Hold.c.pool).where(Hold.c.expires_at <= Now()).limit(2000))


async def expire_due(ctx: Context) -> None:
    """Keeps listed figures current. No claim depends on it, since locking a pool does the expiring."""
    if pools := {pool for (pool,) in await ctx.db.fetch(_DUE, {})}:
        await commit(ctx, lambda _: None, Needs(pools))


def summed_amounts() -> list[ColumnElement[int]]:
    return [func.sum(Hold.c[f"amounts_{resource}"]) for resource in RESOURCES]


async def held_by(ctx: Context, owner: str, pools: Collection[str]) -> dict[str, Amounts]:
    """What one owner has held or bought in each of these pools."""
    live = (Hold.c.owner == owner) & Hold.c.ended_at.is_(None) & among(Hold.c.pool, pools)
    rows = await ctx.db.rows(select(Hold.c.pool, *summed_amounts()).where(live).group_by(Hold.c.pool))
    return {pool: Amounts._make(map(int, sums)) for pool, *sums in rows}

"""This broker's own capacity, summed over its flavors."""

from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Double, case, cast, func, select

from broker.base.names import LOCAL
from broker.db import of_peer
from broker.domain.amounts import NOTHING, RESOURCES, Amounts
from broker.flavors.service import Flavor
from broker.ledger import Hold, HoldState, Pool
from broker.ledger.model import TOTAL_OVERHANG
from broker.runtime.context import Context


class Usage(NamedTuple):
    free: Amounts
    held: Amounts
    sold: Amounts
    idle: Amounts
    """Unused, but not for sale."""

    @classmethod
    def of(cls, pool: Pool) -> "Usage":
        idle = pool.capacity.minus(pool.used).minus(pool.free)
        return cls(pool.free, pool.used.minus(pool.sold), pool.sold, idle)

    @property
    def total(self) -> Amounts:
        return self.free.plus(self.held).plus(self.sold).plus(self.idle)


async def usage(ctx: Context) -> Usage:
    is_open = Pool.c.selling & (TOTAL_OVERHANG == 0)
    unused = [Pool.c[f"capacity_{r}"] + Pool.c[f"overhang_{r}"] - Pool.c[f"used_{r}"] for r in RESOURCES]
    pools = select(
        *(_sum(case((is_open, amount), else_=0)) for amount in unused), *map(_sum, unused)
    ).join_from(Flavor.table, Pool.table)
    holds = (
        select(Hold.c.state, *(_sum(Hold.c[f"amounts_{r}"]) for r in RESOURCES))
        .where(Hold.c.ended_at.is_(None), of_peer(Hold.c.pool, LOCAL))
        .group_by(Hold.c.state)
    )
    (row,) = await ctx.db.rows(pools)
    free, spare = (
        Amounts._make(map(int, row[: len(RESOURCES)])),
        Amounts._make(map(int, row[len(RESOURCES) :])),
    )
    taken = {state: Amounts._make(map(int, sums)) for state, *sums in await ctx.db.rows(holds)}
    return Usage(
        free, taken.get(HoldState.HELD, NOTHING), taken.get(HoldState.SOLD, NOTHING), spare.minus(free)
    )


def _sum(amount: ColumnElement[Any]) -> ColumnElement[Any]:
    # In floating point, since the bytes of many flavors together can overflow SQLite's integers.
    return func.coalesce(func.sum(cast(amount, Double)), 0)

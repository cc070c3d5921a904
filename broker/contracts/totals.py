"""What the active contracts come to, and which of them end next."""

from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, func, select

from broker.contracts.model import Contract, ContractPhase, Side
from broker.domain.principal import Principal
from broker.runtime.context import Context


class Turnover(NamedTuple):
    per_hour: Decimal = Decimal(0)
    contracts: int = 0
    unpriced: int = 0
    """How many of the contracts have an unknown cost, and so are missing from the sum."""

    def plus(self, other: "Turnover") -> "Turnover":
        return Turnover(
            self.per_hour + other.per_hour, self.contracts + other.contracts, self.unpriced + other.unpriced
        )


async def turnover(ctx: Context, who: Principal) -> dict[Side, Turnover]:
    # Money is stored as exact text, so the database counts the contracts of each cost and Python adds.
    alike = (Contract.c.side, Contract.c.cost_per_hour)
    sums = dict.fromkeys(Side, Turnover())
    for side, cost, count in await ctx.db.rows(
        select(*alike, func.count()).where(_active(who)).group_by(*alike)
    ):
        sums[side] = sums[side].plus(Turnover((cost or Decimal(0)) * count, count, count * (cost is None)))
    return sums


async def ending_before(ctx: Context, who: Principal, time: datetime, limit: int) -> list[Contract]:
    """Soonest first."""
    query = select(Contract.table).where(_active(who), Contract.c.expires_at < time)
    return await ctx.db.records(Contract, query.order_by(Contract.c.expires_at, Contract.c.id).limit(limit))


async def standing_on(ctx: Context, who: Principal, candidate: str, limit: int) -> list[Contract]:
    """The active contracts on one candidate, newest first."""
    query = select(Contract.table).where(_active(who), Contract.c.candidate == candidate)
    return await ctx.db.records(Contract, query.order_by(Contract.c.created_at.desc()).limit(limit))


def _active(who: Principal) -> ColumnElement[Any]:
    active = Contract.c.ended_at.is_(None) & (Contract.c.phase == ContractPhase.ACTIVE)
    return active if who.only_owner is None else active & (Contract.c.owner == who.only_owner)

"""Reads contracts, their terms, and their totals."""

from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, SQLColumnExpression, func, select, union

from broker.base.errors import NotFound
from broker.base.names import quoted
from broker.contracts.model import Contract, ContractLine, ContractPhase, Side, Term, has_line
from broker.db import paging
from broker.db.expressions import DecimalSum
from broker.db.paging import Page, PageRequest
from broker.domain.principal import Principal
from broker.ledger import Pool
from broker.ledger.model import EPOCH
from broker.runtime.context import Context

# The first condition follows from the second. It lets the planner use the indexes of live contracts.
_IS_ACTIVE = Contract.ended_at.is_(None) & (Contract.phase == ContractPhase.ACTIVE)


class CostTotals(NamedTuple):
    per_hour: Decimal = Decimal(0)
    contracts: int = 0
    unpriced: int = 0
    """How many of the contracts have an unknown cost, and so are missing from the sum."""

    def plus(self, other: "CostTotals") -> "CostTotals":
        return CostTotals(
            self.per_hour + other.per_hour, self.contracts + other.contracts, self.unpriced + other.unpriced
        )


async def get(ctx: Context, who: Principal, id: str) -> Contract:
    contract = await ctx.db.find(Contract, id)
    if contract is None or not who.can_read(contract.owner_id):
        raise NotFound(f"There is no contract {quoted(id)}.")
    return contract


async def latest_resumption(ctx: Context, who: Principal, id: str) -> Contract:
    """Return the contract that has this one's data now, which is itself unless it has been resumed."""
    contract = await get(ctx, who, id)
    while contract.resumed_by:
        contract = await get(ctx, who, contract.resumed_by)
    return contract


def with_data_kept_by(seller_id: str) -> Select[Contract]:
    return select(Contract).where(Contract.seller_id == seller_id, Contract.data_kept_until.is_not(None))


async def page(
    ctx: Context,
    who: Principal,
    request: PageRequest,
    *,
    phase: ContractPhase | None = None,
    side: Side | None = None,
    flagged: bool = False,
    with_kept_data: bool = False,
) -> Page[Contract]:
    query = paging.select_by(Contract, owner_id=who.owner_filter, phase=phase, side=side)
    if with_kept_data:
        query = query.where(Contract.data_kept_until.is_not(None))
    if flagged:
        query = query.where(
            _IS_ACTIVE, Contract.recorded_conditions.is_not(None) | _has_pool(Pool.is_overcommitted)
        )
    return await paging.read(ctx.db, query, request)


async def changed_since(
    ctx: Context, owner_id: str, since: datetime | None, request: PageRequest
) -> Page[Contract]:
    """Return one buyer's contracts whose status may have changed since that time, or since their signing."""
    since = since or EPOCH
    changed = union(
        select(Contract.id).where(Contract.changed_at >= since),
        select(Contract.id).where(Contract.ended_at.is_(None), _has_pool(Pool.capacity_changed_at >= since)),
    )
    query = select(Contract).where(Contract.owner_id == owner_id, Contract.id.in_(changed))
    return await paging.read(ctx.db, query, request)


async def turnover(ctx: Context, who: Principal) -> dict[Side, CostTotals]:
    """Return what the active contracts of each side cost per hour."""
    query = (
        select(Contract.side, DecimalSum(Term.cost_per_hour), func.count(), func.count(Term.cost_per_hour))
        .join(Contract.term)
        .where(_active_for(who))
        .group_by(Contract.side)
    )
    sums = dict.fromkeys(Side, CostTotals())
    for side, cost, count, priced in await ctx.db.rows(query):
        sums[side] = CostTotals(cost or Decimal(0), count, count - priced)
    return sums


async def ending_before(ctx: Context, who: Principal, time: datetime, limit: int) -> list[Contract]:
    """Return the active contracts that end before this time, soonest first."""
    query = select(Contract).join(Contract.term).where(_active_for(who), Term.ends_at < time)
    return await ctx.db.all(query.order_by(Term.ends_at, Contract.id).limit(limit))


async def active_on(ctx: Context, who: Principal, candidate: str, limit: int) -> list[Contract]:
    """Return the active contracts on one candidate, newest first."""
    query = select(Contract).where(_active_for(who), has_line(ContractLine.candidate == candidate))
    return await ctx.db.all(query.order_by(Contract.created_at.desc()).limit(limit))


def _active_for(who: Principal) -> ColumnElement[bool]:
    return _IS_ACTIVE if who.owner_filter is None else _IS_ACTIVE & (Contract.owner_id == who.owner_filter)


def _has_pool(condition: SQLColumnExpression[bool]) -> ColumnElement[bool]:
    return has_line(ContractLine.candidate.in_(select(Pool.id).where(condition)))

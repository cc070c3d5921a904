"""Reading contracts, each with what is wrong with it, if anything."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Select, select, union

from broker.base.errors import NotFound
from broker.base.names import quoted
from broker.contracts.model import Contract, ContractPhase, Side
from broker.db import paging
from broker.db.paging import Page, PageRequest
from broker.db.unit_of_work import by_ids
from broker.domain.principal import Principal
from broker.ledger import Pool
from broker.ledger.model import TOTAL_OVERHANG
from broker.runtime.context import Context


async def get(ctx: Context, who: Principal, id: str) -> Contract:
    contract = await ctx.db.find(Contract, id)
    if contract is None or not who.sees(contract.owner):
        raise NotFound(f"There is no contract {quoted(id)}.")
    return (await _with_trouble(ctx, [contract]))[0]


async def page(
    ctx: Context,
    who: Principal,
    window: PageRequest,
    *,
    phase: ContractPhase | None = None,
    side: Side | None = None,
    flagged: bool = False,
) -> Page[Contract]:
    query = paging.matching(Contract, owner=who.only_owner, phase=phase, side=side)
    return await _page(ctx, query.where(is_flagged()) if flagged else query, window)


async def changed_since(
    ctx: Context, owner: str, since: datetime | None, window: PageRequest
) -> Page[Contract]:
    """One buyer's contracts that may stand otherwise than they did at `since`, or at their signing."""
    since = since or datetime.fromisoformat("2000-01-01T00:00Z")
    restocked = select(Pool.c.id).where(Pool.c.restocked_at >= since)
    changed = union(
        select(Contract.c.id).where(Contract.c.changed_at >= since),
        select(Contract.c.id).where(Contract.c.ended_at.is_(None), Contract.c.candidate.in_(restocked)),
    )
    return await _page(ctx, paging.matching(Contract, owner=owner).where(Contract.c.id.in_(changed)), window)


def is_flagged() -> ColumnElement[bool]:
    shrunk = select(Pool.c.id).where(TOTAL_OVERHANG > 0)
    is_active = Contract.c.ended_at.is_(None) & (Contract.c.phase == ContractPhase.ACTIVE)
    return is_active & (Contract.c.flag.is_not(None) | Contract.c.candidate.in_(shrunk))


async def _page(ctx: Context, query: Select[Any], window: PageRequest) -> Page[Contract]:
    found = await paging.read(ctx.db, Contract, query, window)
    return Page(await _with_trouble(ctx, found.items), found.next)


async def _with_trouble(ctx: Context, contracts: Sequence[Contract]) -> list[Contract]:
    rows = await ctx.db.fetch(by_ids(Pool.table), {"ids": {contract.candidate for contract in contracts}})
    pools = {row[0]: Pool.from_row(row) for row in rows}
    return [replace(contract, flag=contract.trouble(pools[contract.candidate])) for contract in contracts]

"""The allocations and handovers that someone may have to act on."""

from sqlalchemy import select

from broker.allocation.model import Allocation, AllocationPhase, Handover, HandoverPhase
from broker.contracts.model import Contract, ContractPhase
from broker.db import paging
from broker.domain.principal import Principal
from broker.runtime.context import Context


async def failed(ctx: Context, who: Principal, limit: int) -> list[Allocation]:
    """Those whose contract still stands, and so costs money for nothing. Newest first."""
    active = select(Contract.c.id).where(
        Contract.c.ended_at.is_(None), Contract.c.phase == ContractPhase.ACTIVE
    )
    query = paging.matching(Allocation, owner=who.only_owner, phase=AllocationPhase.FAILED).where(
        Allocation.c.contract.in_(active)
    )
    return await ctx.db.records(Allocation, query.order_by(Allocation.c.updated_at.desc()).limit(limit))


async def troubled(ctx: Context, limit: int) -> list[Handover]:
    """Handovers that the cluster has refused something of, or whose teardown keeps capacity taken."""
    is_over = select(Contract.c.id).where(
        Contract.c.id == Handover.c.id, Contract.c.phase == ContractPhase.ENDING
    )
    query = select(Handover.table).where(
        Handover.c.ended_at.is_(None),
        Handover.c.cause.is_not(None) | (Handover.c.phase == HandoverPhase.FAILED) | is_over.exists(),
    )
    return await ctx.db.records(Handover, query.order_by(Handover.c.updated_at).limit(limit))

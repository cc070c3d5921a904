"""What users do with allocations. Nothing here waits for a seller: `delivery` does that."""

import json
from dataclasses import replace

from broker.allocation.model import Allocation, AllocationPhase, record_event
from broker.base.errors import Conflict, Forbidden, NotFound
from broker.base.names import digest, quoted
from broker.contracts import lifecycle
from broker.contracts import queries as contracts
from broker.contracts.model import Contract, Side
from broker.db import UnitOfWork, idempotency, paging
from broker.db.idempotency import DuplicateRequest, IdempotencyKey
from broker.db.paging import Page, PageRequest
from broker.domain.principal import Principal
from broker.runtime.context import Context

_ASKING = "Asking the seller to hand it over"


async def allocate(
    ctx: Context, who: Principal, contract_id: str, key: IdempotencyKey | None = None
) -> Allocation:
    """Start the handover of a contract. It has one allocation, so repeating this returns the first."""
    contract, id = await contracts.get(ctx, who, contract_id), id_for(contract_id)
    if contract.side == Side.SOLD:
        raise Conflict(f"{contract.id} was sold to {contract.buyer}, and only its buyer can allocate it.")

    async def work(uow: UnitOfWork) -> Allocation:
        await idempotency.check(uow, key)
        idempotency.keep(uow, key, id)
        if first := await uow.lock(Allocation, id):
            return first
        lifecycle.require_active(uow, contract)
        allocation = Allocation(
            id=id,
            owner=contract.owner,
            contract=contract.id,
            message=_ASKING,
            trying_since=uow.now,
            due_at=uow.now,
            created_at=uow.now,
            updated_at=uow.now,
        )
        record_event(uow, who, allocation, "requested", f"{contract.resources} of {contract.id}")
        return uow.put(allocation)

    try:
        return await ctx.db.transact(work)
    except DuplicateRequest:
        return await get(ctx, who, id)


async def retry(ctx: Context, who: Principal, id: str, key: IdempotencyKey | None = None) -> Allocation:
    """Start a Failed allocation again. Any other is left as it is."""
    contract = await contracts.get(ctx, who, (await get(ctx, who, id)).contract)

    async def work(uow: UnitOfWork) -> Allocation:
        await idempotency.check(uow, key)
        idempotency.keep(uow, key, id)
        await uow.load(Allocation, [id])
        lifecycle.require_active(uow, contract)
        failed = uow.get(Allocation, id)
        if failed.phase != AllocationPhase.FAILED:
            return failed
        record_event(uow, who, failed, "retried", _ASKING)
        again = replace(failed, phase=AllocationPhase.PROVISIONING, message=_ASKING, reason=None)
        return uow.put(
            replace(
                again,
                accepted=False,
                trying_since=uow.now,
                due_at=uow.now,
                updated_at=uow.now,
                ended_at=None,
            )
        )

    try:
        return await ctx.db.transact(work)
    except DuplicateRequest:
        return await get(ctx, who, id)


def id_for(contract_id: str) -> str:
    """Follows from the contract, so that two requests at once insert the same row and one of them wins."""
    return f"alloc-{digest(contract_id)[:23]}"


async def get(ctx: Context, who: Principal, id: str) -> Allocation:
    allocation = await ctx.db.find(Allocation, id)
    if allocation is None or not who.sees(allocation.owner):
        raise NotFound(f"There is no allocation {quoted(id)}.")
    return allocation


async def of_contract(ctx: Context, contract_id: str) -> Allocation | None:
    return await ctx.db.find(Allocation, id_for(contract_id))


async def page(
    ctx: Context,
    who: Principal,
    window: PageRequest,
    *,
    phase: AllocationPhase | None = None,
    contract: str | None = None,
) -> Page[Allocation]:
    query = paging.matching(Allocation, owner=who.only_owner, phase=phase, contract=contract)
    return await paging.read(ctx.db, Allocation, query, window)


async def kubeconfig(ctx: Context, who: Principal, id: str) -> str:
    """As YAML, with the newest token."""
    return kubeconfig_of(ctx, await _usable(ctx, who, id))


async def credentials(ctx: Context, who: Principal, id: str) -> dict[str, str]:
    """What signs in to a service. A slice has none."""
    return credentials_of(ctx, await _usable(ctx, who, id))


def kubeconfig_of(ctx: Context, allocation: Allocation) -> str:
    """For a caller that has seen that it is Active, and acts for its owner."""
    return ctx.vault.open(allocation.sealed_kubeconfig or "")


def credentials_of(ctx: Context, allocation: Allocation) -> dict[str, str]:
    sealed = allocation.sealed_credentials
    return json.loads(ctx.vault.open(sealed)) if sealed else {}


async def _usable(ctx: Context, who: Principal, id: str) -> Allocation:
    allocation = await get(ctx, who, id)
    if who.name != allocation.owner:
        raise Forbidden(f"Only its owner, {allocation.owner}, may have an allocation's credentials.")
    if allocation.phase != AllocationPhase.ACTIVE:
        raise Conflict(
            f"The allocation is {allocation.phase}, so it has no credentials: {allocation.message}"
        )
    contract = await ctx.db.find(Contract, allocation.contract)
    if not (contract and contract.is_active):
        raise Conflict("The contract has ended, and its credentials with it.")
    return allocation

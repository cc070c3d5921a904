"""Revokes a handover's credentials at its buyer's request, and grants new ones. Pods and data stay."""

from broker import events
from broker.allocation import access
from broker.allocation.model import Handover
from broker.allocation.seller import queries
from broker.contracts.model import Contract
from broker.db import Transaction, UnitOfWork
from broker.domain.principal import Principal
from broker.peers import wire
from broker.runtime.context import Context


async def revoke(ctx: Context, buyer: Principal, contract_id: str) -> wire.Handover:
    """Revoke every token, and issue none until the handover is requested again. This is idempotent."""
    contract = await queries.contract_sold_to(ctx, buyer, contract_id)

    async def work(tx: Transaction) -> Handover | None:
        handover = await tx.lock(Handover, contract.id)
        if handover and not handover.ended_at and not handover.is_revoked:
            access.revoke_handover(tx, buyer, handover, "Its buyer asked to revoke the credentials")
            handover.is_revoked = True
        return handover

    if await ctx.db.transact(work) is None:
        return wire.Handover(phase="Provisioning", message="No credentials were issued", revoked=True)
    return await queries.status(ctx, buyer, contract.id)


def grant(
    uow: UnitOfWork, buyer: Principal, contract: Contract, handover: Handover | None, tenant: str | None
) -> None:
    """Record whom the buyer asks access for. That ends a revocation, and may replace an earlier tenant."""
    old_tenant, contract.tenant = contract.tenant, tenant
    if handover and not handover.ended_at and (handover.is_revoked or tenant != old_tenant):
        before = handover.event_state() | {"tenant": old_tenant}
        handover.is_revoked, handover.due_at, handover.updated_at = False, uow.now, uow.now
        after, detail = handover.event_state() | {"tenant": tenant}, "Its buyer asked for access again"
        events.record(
            uow, buyer, "handover.granted", handover.id, detail, before=before, after=after, owner=buyer
        )

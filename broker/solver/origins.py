"""Handles a solver whose custom resource has gone."""

from broker.db import Transaction
from broker.domain.principal import SYSTEM, Principal
from broker.reservation import origins as reservation_origins
from broker.reservation.model import Reservation
from broker.runtime.context import Context
from broker.solver import service, updates
from broker.solver.model import FINAL, Solver


async def finalize(ctx: Context, who: Principal, solver: Solver) -> None:
    """Delete a solver whose owner has deleted its custom resource."""
    await service.delete(ctx, who, solver.id)
    await _detach(ctx, who, solver.id, "detached", "Its CR was deleted")


async def orphan(ctx: Context, solver: Solver, why: str) -> None:
    """End a search, but leave a purchase to an admin, since the custom resource may have gone by accident."""
    reservation = await ctx.db.find(Reservation, solver.claim)
    if solver.phase in FINAL or reservation is None or reservation.has_ended:
        await service.delete(ctx, SYSTEM, solver.id)
    elif reservation.contract:
        await reservation_origins.orphan(ctx, reservation, why)
    else:
        return  # the purchase may still succeed, so the operator's next check decides
    await _detach(ctx, SYSTEM, solver.id, "orphaned", why)


async def _detach(ctx: Context, who: Principal, id: str, verb: str, why: str) -> None:
    async def work(tx: Transaction) -> None:
        solver = await tx.lock(Solver, id)
        if solver and solver.origin:
            before = updates.snapshot(solver)
            solver.origin = None
            updates.record_event(tx, who, solver, verb, why, before=before)

    await ctx.db.transact(work)

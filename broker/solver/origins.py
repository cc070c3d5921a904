"""Solvers that a CR asked for, and what becomes of them when it goes."""

from dataclasses import replace

from sqlalchemy import select

from broker.db import UnitOfWork
from broker.domain.principal import SYSTEM, Principal
from broker.reservation import origins as reservations
from broker.reservation.model import Reservation
from broker.runtime.context import Context
from broker.solver import service
from broker.solver.model import FINAL, Solver, record_event


async def with_origin(ctx: Context) -> list[Solver]:
    return await ctx.db.records(Solver, select(Solver.table).where(Solver.c.origin.is_not(None)))


async def withdraw(ctx: Context, who: Principal, solver: Solver) -> None:
    """Its owner has deleted the CR."""
    await service.delete(ctx, who, solver.id)
    await _detach(ctx, who, solver, "detached", "Its CR was deleted")


async def orphan(ctx: Context, solver: Solver, why: str) -> None:
    """The CR is gone, and maybe not by its owner's will. A search ends; a purchase is left to an admin."""
    reservation = await ctx.db.find(Reservation, solver.claim)
    if solver.phase in FINAL or reservation is None or reservation.has_ended:
        await service.delete(ctx, SYSTEM, solver.id)
    elif reservation.contract:
        await reservations.orphan(ctx, reservation, why)
    else:
        return  # it may have been sold, and the next sweep will know
    await _detach(ctx, SYSTEM, solver, "orphaned", why)


async def _detach(ctx: Context, who: Principal, solver: Solver, verb: str, why: str) -> None:
    async def work(uow: UnitOfWork) -> None:
        current = await uow.lock(Solver, solver.id)
        if current and current.origin:
            record_event(uow, who, uow.put(replace(current, origin=None)), verb, why)

    await ctx.db.transact(work)

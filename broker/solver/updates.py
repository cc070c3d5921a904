"""Commits changes to a solver, with their events.

A step reads a solver, makes its calls outside any transaction, and then commits with optimistic concurrency:
if the row has changed meanwhile, the step's conclusion is dropped and the caller continues from the new row.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Concatenate, ParamSpec

from pydantic.alias_generators import to_snake

from broker import events
from broker.allocation.model import Allocation, id_for
from broker.db import Transaction, UnitOfWork
from broker.domain.principal import SYSTEM, Principal
from broker.reservation.model import Reservation
from broker.runtime.context import Context
from broker.solver.model import Solver
from broker.solver.transitions import Observed

P = ParamSpec("P")


async def apply(
    ctx: Context,
    seen: Solver,
    transition: Callable[Concatenate[Solver, Observed, P], None],
    *args: P.args,
    **kwargs: P.kwargs,
) -> Solver:
    """Commit a transition if the solver still equals `seen`. Return the solver as it is afterwards."""

    async def work(tx: Transaction) -> Solver:
        solver = await tx.lock(Solver, seen.id)
        if solver is None or solver != seen:
            return solver or seen
        transition(solver, await observe(tx, solver), *args, **kwargs)
        record_change(tx, SYSTEM, solver, before=seen)
        return solver

    return await ctx.db.transact(work)


async def observe(tx: Transaction, solver: Solver) -> Observed:
    await tx.load(Reservation, [solver.claim], lock=False)
    reservation = tx.find(Reservation, solver.claim)
    if reservation is None or reservation.contract is None:
        return Observed(tx.now, reservation)
    allocation_id = id_for(reservation.contract)
    await tx.load(Allocation, [allocation_id], lock=False)
    return Observed(tx.now, reservation, tx.find(Allocation, allocation_id))


def snapshot(solver: Solver) -> Solver:
    """Return a copy that keeps its values while the transaction changes the row."""
    return replace(solver)


def record_change(uow: UnitOfWork, who: Principal, solver: Solver, *, before: Solver | None) -> None:
    """Set the timestamps of a solver that has changed, and record an event for a new phase or message."""
    if solver == before:
        return
    solver.updated_at = uow.now
    solver.ended_at = (solver.ended_at or uow.now) if solver.has_ended else None
    if before is None or (before.phase, before.message) != (solver.phase, solver.message):
        verb = to_snake(solver.phase).replace("_", "-")
        record_event(uow, who, solver, verb, solver.message, before=before)


def record_event(
    uow: UnitOfWork, who: Principal, solver: Solver, verb: str, detail: str, *, before: Solver | None
) -> None:
    events.record(
        uow,
        who,
        f"solver.{verb}",
        solver.id,
        detail,
        before=before.event_state() if before else None,
        after=solver.event_state(),
        owner=solver.principal,
    )

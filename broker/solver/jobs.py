"""The background work that drives solvers. Every server process and every operator runs all of it."""

from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import select

from broker.allocation.model import Allocation
from broker.config.settings import Settings
from broker.db import Now, Prepared, among
from broker.discovery import service as discovery_service
from broker.discovery.model import Discovery
from broker.reservation.model import Reservation
from broker.runtime.background import BackgroundTasks, PeriodicJob
from broker.runtime.context import Context
from broker.solver import queue, steps
from broker.solver.model import FINAL, Phase, Solver

RESUME_SECONDS = 1

_WITH_RESERVATION = select(Solver.table).join(Reservation.table, Reservation.c.id == Solver.c.claim)
_BEHIND = (
    _WITH_RESERVATION.outerjoin(Allocation.table, Allocation.c.contract == Solver.c.contract)
    .where(Solver.c.ended_at.is_(None))
    .where(
        Reservation.c.phase.is_distinct_from(Solver.c.reservation_phase)
        | Allocation.c.phase.is_distinct_from(Solver.c.allocation_phase)
    )
)
_STRAYS = _WITH_RESERVATION.where(Solver.c.ended_at.is_not(None), Reservation.c.ended_at.is_(None))
_UNFINISHED = select(Now(), Solver.table).where(
    among(Solver.c.phase, [Phase.DISCOVERING, Phase.PEERING])
    | ((Solver.c.phase == Phase.WAITING) & (Solver.c.wait_until <= Now()))
    | (among(Solver.c.phase, FINAL) & Solver.c.discovery.is_not(None))
)
_OF_WAITERS = Prepared(
    select(Now(), Discovery.table)
    .join(Solver.table, Solver.c.discovery == Discovery.c.id)
    .where(Solver.c.phase == Phase.WAITING)
)


def periodic_jobs(settings: Settings) -> list[PeriodicJob]:
    return [
        PeriodicJob(queue.serve),
        PeriodicJob(catch_up, every=0.5),
        PeriodicJob(resume, every=RESUME_SECONDS),
        PeriodicJob(ask_again, every=settings.refresh_seconds),
    ]


async def catch_up(ctx: Context) -> None:
    """Follow the reservations and allocations that have changed phase."""
    for solver in await ctx.db.records(Solver, _BEHIND):
        steps.start(ctx, solver)


async def resume(ctx: Context) -> None:
    """Take up what a process left half done, once whoever began it has had the time to go on."""
    for now, *columns in await ctx.db.rows(_UNFINISHED):
        solver = Solver.from_row(columns)
        calls = ctx.settings.peer_timeout_seconds if solver.phase == Phase.DISCOVERING else 0
        if now - solver.updated_at >= timedelta(seconds=RESUME_SECONDS + calls):
            steps.start(ctx, solver)
    for solver in await ctx.db.records(Solver, _STRAYS):
        steps.start(ctx, solver)


async def ask_again(ctx: Context) -> None:
    """A peer does not tell when it has room, so all who wait share one round of calls."""
    rows = await ctx.db.fetch(_OF_WAITERS, {})
    waited_on = [Discovery.from_row(row, 1) for row in rows]
    if waited_on and _is_stale(ctx, waited_on, rows[0][0]):
        ctx.singleton(BackgroundTasks).start("waiting solvers", partial(_refresh, ctx, waited_on))


def _is_stale(ctx: Context, waited_on: list[Discovery], now: datetime) -> bool:
    """False if another process has just asked."""
    oldest = min(discovery.updated_at for discovery in waited_on)
    return now - oldest >= timedelta(seconds=ctx.settings.refresh_seconds / 2)


async def _refresh(ctx: Context, waited_on: list[Discovery]) -> None:
    await discovery_service.refresh_all(ctx, waited_on)
    query = (
        select(Solver.table, Discovery.table)
        .join(Discovery.table, Discovery.c.id == Solver.c.discovery)
        .where(Solver.c.phase == Phase.WAITING)
    )
    for row in await ctx.db.rows(query):
        await steps.explain(ctx, Solver.from_row(row), Discovery.from_row(row, len(Solver.c)))

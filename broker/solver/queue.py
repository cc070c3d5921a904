"""The line of solvers that want to buy: the oldest for which there is room goes first.

There is no lock and no leader. Every process goes through the same line in the same order, and a claim has
its id beforehand, so two that serve the same solver make one reservation.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from broker.db import Now, Prepared, among
from broker.discovery import service as discovery_service
from broker.events import feed
from broker.reservation.model import Reservation
from broker.runtime.context import Context
from broker.solver import steps, transitions
from broker.solver.model import SEEKING, Phase, Solver, record

_SEEKING = among(Solver.c.phase, SEEKING)
_LINE = (
    select(Now(), Reservation.c.id, Solver.table)
    .outerjoin_from(Solver.table, Reservation.table, Reservation.c.id == Solver.c.claim)
    .where(_SEEKING)
    .order_by(Solver.c.queued_at, Solver.c.id)
)
_IS_DUE = (Solver.c.phase == Phase.WAITING) & ((Solver.c.wait_until <= Now()) | (Solver.c.retry_at <= Now()))
_ANYONE = Prepared(select(_IS_DUE).where(_SEEKING).distinct())


@dataclass
class _Progress:
    event: int = -1
    """The last event before the last round. Room cannot appear without a new one."""


def _progress(_: Context) -> _Progress:
    return _Progress()


async def serve(ctx: Context) -> None:
    """Go through the line once, if anything has happened that could move it."""
    due = [is_due for (is_due,) in await ctx.db.fetch(_ANYONE, {})]
    if not due:
        return
    progress, latest = ctx.singleton(_progress), await feed.latest(ctx)
    if (latest != progress.event or any(due)) and await _round(ctx):
        progress.event = latest


async def _round(ctx: Context) -> bool:
    """Serve all who have room, and tell the rest. False if it had to stop at one who is still ahead."""
    rows = await ctx.db.rows(_LINE)
    line: list[Solver] = []
    for now, has_claimed, *columns in rows:
        solver = Solver.from_row(columns)
        if has_claimed:
            solver = await _follow(ctx, solver)
            if await _is_calling(ctx, solver):
                return False  # if its seller refuses, it has kept its place
        if _stands_in_line(solver) and not await _is_pausing(ctx, solver, now):
            line.append(solver)

    while (place := await _first_with_room(ctx, line)) is not None:
        if line[place].phase == Phase.DISCOVERING:
            del line[place:]  # those behind it go on once its peers have answered
            break
        seen = line.pop(place)
        if await ctx.db.find(Solver, seen.id) != seen:
            return False  # another process is further on
        solver = await steps.claim(ctx, seen)
        steps.start(ctx, solver)
        has_lost_a_race = _stands_in_line(solver) and solver.refusals <= transitions.PROMPT_RETRIES
        if has_lost_a_race or await _is_calling(ctx, solver):
            return False

    for solver in line:
        if solver.phase != Phase.DISCOVERING and _has_news(solver, rows[0][0]):
            await steps.pass_over(ctx, solver)
    return True


async def _first_with_room(ctx: Context, line: Sequence[Solver]) -> int | None:
    """The place of a solver that has room, where all before it were found to have none afterwards.

    One look at each would not do: room that appears between two looks would go to the younger.
    """
    first = None
    while (earlier := await _scan(ctx, line[:first])) is not None:
        first = earlier
    return first


async def _scan(ctx: Context, line: Sequence[Solver]) -> int | None:
    asked: set[str] = set()
    for place, solver in enumerate(line):
        selector = solver.terms.selector
        if (question := selector.model_dump_json()) not in asked:
            asked.add(question)
            if await discovery_service.has_room(ctx, selector):
                return place
    return None


def _stands_in_line(solver: Solver) -> bool:
    return solver.is_seeking and solver.wants_to_buy


def _has_news(solver: Solver, now: datetime) -> bool:
    """Whether it has yet to be told that there is no room, or must give up."""
    return solver.reason != "WaitingForCapacity" or solver.wait_until <= now


async def _is_pausing(ctx: Context, solver: Solver, now: datetime) -> bool:
    """One whose claims keep being refused steps aside, or it would hold up the line until it gives up."""
    if solver.retry_at is None or solver.retry_at <= now:
        return False
    if solver.wait_until <= now:
        await record(ctx, solver, lambda uow: transitions.wait(uow, solver, solver.reason, solver.message))
    return True


async def _follow(ctx: Context, solver: Solver) -> Solver:
    followed = await steps.follow(ctx, solver)
    if followed != solver:
        steps.start(ctx, followed)
    return followed


async def _is_calling(ctx: Context, solver: Solver) -> bool:
    if solver.phase != Phase.RESERVING:
        return False
    reservation = await ctx.db.find(Reservation, solver.claim)
    return reservation is not None and reservation.is_calling

"""Reads solvers."""

from sqlalchemy import select

from broker.base.errors import NotFound
from broker.base.names import quoted
from broker.db import paging
from broker.db.paging import Page, PageRequest
from broker.domain.principal import Principal
from broker.runtime.context import Context
from broker.solver.model import Phase, Solver


async def get(ctx: Context, who: Principal, id: str) -> Solver:
    return require_visible(who, id, await ctx.db.find(Solver, id))


def require_visible(who: Principal, id: str, solver: Solver | None) -> Solver:
    if solver is None or not who.can_read(solver.owner_id):
        raise NotFound(f"There is no solver {quoted(id)}.")
    return solver


async def page(
    ctx: Context, who: Principal, request: PageRequest, *, phase: Phase | None = None
) -> Page[Solver]:
    return await paging.read(
        ctx.db, paging.select_by(Solver, owner_id=who.owner_filter, phase=phase), request
    )


async def with_origin(ctx: Context) -> list[Solver]:
    """Return the solvers that a custom resource asked for."""
    return await ctx.db.all(select(Solver).where(Solver.origin.is_not(None)))

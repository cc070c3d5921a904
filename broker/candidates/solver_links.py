"""Which solvers found or claimed a candidate. The links are plain text and confer no ownership."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Index, literal_column, select

from broker.db import Prepared, Record, UnitOfWork, among
from broker.ledger import Hold
from broker.runtime.context import Context


class SolverLink(Record, table="candidate_solvers"):
    id: str
    candidate: str
    solver_id: str
    via: str
    """The discovery that found the candidate, or the hold that claims it."""
    claimed_at: datetime | None = None


Index("candidate_solvers_by_candidate", SolverLink.c.candidate)
Index("candidate_solvers_by_via", SolverLink.c.via)


class Solvers(NamedTuple):
    claimant: str | None = None
    interested: tuple[str, ...] = ()


_LINKS = Prepared(
    select(SolverLink.c.candidate, SolverLink.c.solver_id, SolverLink.c.claimed_at)
    .outerjoin_from(SolverLink.table, Hold.table, Hold.c.id == SolverLink.c.via)
    .where(among(SolverLink.c.candidate, "ids"))
    .where(SolverLink.c.claimed_at.is_(None) | (Hold.c.id.is_not(None) & Hold.c.ended_at.is_(None)))
    .order_by(SolverLink.c.claimed_at, SolverLink.c.solver_id)
)


def exist_for(candidate: ColumnElement[str]) -> ColumnElement[str]:
    """NULL if it has no link, as most have not. PostgreSQL might answer an EXISTS by reading them all."""
    return (
        select(SolverLink.c.via)
        .where(SolverLink.c.candidate == candidate)
        .limit(literal_column("1"))
        .scalar_subquery()
    )


def note_claim(uow: UnitOfWork, hold: Hold, solver_id: str) -> None:
    uow.put(SolverLink(id=hold.id, candidate=hold.pool, solver_id=solver_id, via=hold.id, claimed_at=uow.now))


async def note_interest(uow: UnitOfWork, via: str, solver_id: str, candidates: Iterable[str]) -> None:
    """Make these the candidates that one discovery links to its solver."""
    wanted = set(candidates)
    for link in await uow.select(SolverLink, select(SolverLink.table).where(SolverLink.c.via == via)):
        if link.candidate not in wanted:
            uow.delete(link)
        wanted.discard(link.candidate)
    for candidate in wanted:
        uow.put(SolverLink(id=f"{via}/{candidate}", candidate=candidate, solver_id=solver_id, via=via))


async def solvers_of(ctx: Context, candidates: Collection[str]) -> dict[str, Solvers]:
    """For each candidate that has any: the solver whose claim last succeeded and stands, and the finders."""
    found: dict[str, Solvers] = {}
    for candidate, solver_id, claimed_at in (
        await ctx.db.fetch(_LINKS, {"ids": candidates}) if candidates else ()
    ):
        claimant, interested = found.get(candidate, Solvers())
        if claimed_at:
            found[candidate] = Solvers(solver_id, interested)
        elif solver_id not in interested:
            found[candidate] = Solvers(claimant, (*interested, solver_id))
    return found

"""Records which solvers found or claimed a candidate. A link is informational and confers no ownership."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Index, SQLColumnExpression, bindparam, literal_column, select
from sqlalchemy.orm import Mapped, mapped_column

from broker.db import Base, Transaction, UnitOfWork, in_array
from broker.ledger import Hold
from broker.runtime.context import Context


class SolverLink(Base):
    __tablename__ = "candidate_solvers"

    id: Mapped[str] = mapped_column(primary_key=True)
    candidate: Mapped[str]
    solver_id: Mapped[str]
    owner_id: Mapped[str] = mapped_column(server_default="")
    via: Mapped[str]
    """The id of the discovery that found the candidate, or of the hold that claims it."""
    claimed_at: Mapped[datetime | None] = mapped_column(default=None)


Index("candidate_solvers_by_candidate", SolverLink.candidate)
Index("candidate_solvers_by_via", SolverLink.via)


class LinkedSolver(NamedTuple):
    id: str
    owner_id: str
    has_claimed: bool


class LinkedSolvers(NamedTuple):
    claimant: str | None = None
    """The solver with the most recent live hold on the candidate."""
    interested: tuple[str, ...] = ()
    """The solvers whose discoveries found the candidate."""

    @classmethod
    def of(cls, solvers: Iterable[LinkedSolver], owner_filter: str | None) -> "LinkedSolvers":
        """A solver's id can be its object's name, so an owner is shown only its own."""
        visible = [solver for solver in solvers if owner_filter in (None, solver.owner_id)]
        return cls(
            next((solver.id for solver in reversed(visible) if solver.has_claimed), None),
            tuple(dict.fromkeys(solver.id for solver in visible if not solver.has_claimed)),
        )


_LIVE_LINKS = (
    select(SolverLink.candidate, SolverLink.solver_id, SolverLink.owner_id, SolverLink.claimed_at)
    .outerjoin(Hold, Hold.id == SolverLink.via)
    .where(in_array(SolverLink.candidate, bindparam("ids")))
    .where(SolverLink.claimed_at.is_(None) | (Hold.id.is_not(None) & Hold.ended_at.is_(None)))
    .order_by(SolverLink.claimed_at, SolverLink.solver_id)
)


def has_link(candidate: SQLColumnExpression[str]) -> ColumnElement[bool]:
    """Return whether a candidate has any link. PostgreSQL might answer an EXISTS by reading all links."""
    first = select(SolverLink.via).where(SolverLink.candidate == candidate).limit(literal_column("1"))
    return first.scalar_subquery().is_not(None)


def record_claim(uow: UnitOfWork, hold: Hold, solver_id: str) -> None:
    link = SolverLink(
        id=hold.id, candidate=hold.pool, solver_id=solver_id, owner_id=hold.owner_id, via=hold.id
    )
    uow.add(link).claimed_at = uow.now


async def record_interest(
    tx: Transaction, via: str, solver_id: str, owner_id: str, candidates: Iterable[str]
) -> None:
    """Replace the candidates that the discovery with the id `via` links to its solver."""
    unlinked = set(candidates)
    for link in (await tx.session.scalars(select(SolverLink).where(SolverLink.via == via))).all():
        if link.candidate not in unlinked:
            await tx.delete(link)
        unlinked.discard(link.candidate)
    for candidate in unlinked:
        id = f"{via}/{candidate}"
        tx.add(SolverLink(id=id, candidate=candidate, solver_id=solver_id, owner_id=owner_id, via=via))


async def solvers_of(ctx: Context, candidates: Collection[str]) -> dict[str, list[LinkedSolver]]:
    """Return the linked solvers of each candidate that has any, with the latest claim last."""
    if not candidates:
        return {}
    found: dict[str, list[LinkedSolver]] = {}
    for candidate, id, owner_id, claimed_at in await ctx.db.rows(_LIVE_LINKS, {"ids": candidates}):
        found.setdefault(candidate, []).append(LinkedSolver(id, owner_id, claimed_at is not None))
    return found

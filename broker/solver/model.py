"""A solver, its phases, and the only way that they change."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from enum import StrEnum
from typing import Any

from pydantic.alias_generators import to_snake
from sqlalchemy import Index

from broker import events
from broker.allocation.model import Allocation
from broker.allocation.service import id_for
from broker.db import Record, UnitOfWork, sparse_index
from broker.domain.principal import Principal
from broker.reservation.model import Reservation
from broker.runtime.context import Context
from broker.solver.schemas import SolverTerms


class Phase(StrEnum):
    IDLE = "Idle"
    """findCandidate is off."""
    DISCOVERING = "Discovering"
    WAITING = "Waiting"
    """Nothing fits now."""
    RESERVING = "Reserving"
    PEERING = "Peering"
    SOLVED = "Solved"
    """It has gone as far as its switches say."""
    FAILED = "Failed"
    TIMED_OUT = "TimedOut"
    RELEASED = "Released"
    """It was deleted, or its reservation was released or revoked."""
    EXPIRED = "Expired"


SEEKING = (Phase.DISCOVERING, Phase.WAITING, Phase.RESERVING)
UNDER_WAY = (*SEEKING, Phase.PEERING)
FINAL = (Phase.RELEASED, Phase.EXPIRED)


class Solver(Record, table="solvers"):
    id: str
    owner: str
    origin: str | None
    """The name of the CR that asked for it."""
    terms: SolverTerms
    sealed_configuration: str | None

    phase: Phase = Phase.IDLE
    reason: str = ""
    """One word for why it is in this phase."""
    message: str = ""

    # What it has made. Those rows may be pruned before this one, so none is a foreign key.
    discovery: str | None = None
    claim: str
    """The id that its reservation has, or will have. It changes only once that reservation has failed."""
    reservation: str | None = None
    reservation_phase: str | None = None
    contract: str | None = None
    allocation: str | None = None
    allocation_phase: str | None = None

    # Its place in the line.
    queued_at: datetime
    wait_until: datetime
    refusals: int = 0
    """Claims refused in a row, though there seemed to be room."""
    retry_at: datetime | None = None

    created_at: datetime
    updated_at: datetime
    ended_at: datetime | None = None
    """Since when it has held nothing, and sought nothing, because it failed or was released."""

    @property
    def name(self) -> str:
        """What its discovery and reservation give as their solverID."""
        return self.origin or self.id

    @property
    def wants_to_buy(self) -> bool:
        return self.terms.find_candidate and self.terms.reserve_and_buy

    @property
    def wants_peering(self) -> bool:
        return self.wants_to_buy and self.terms.establish_peering

    @property
    def is_seeking(self) -> bool:
        return self.phase in SEEKING and self.reservation is None

    @property
    def may_wait(self) -> bool:
        return self.wait_until > self.queued_at

    @property
    def discovery_id(self) -> str:
        """The id that its discovery has, or will have."""
        return f"dis-{self.id.removeprefix('sol-')}"


Index("solvers_by_age", Solver.c.created_at, Solver.c.id)
Index("solvers_by_owner", Solver.c.owner, Solver.c.created_at, Solver.c.id)
Index("solvers_by_phase", Solver.c.phase, Solver.c.queued_at)
sparse_index("solvers_by_origin", Solver.c.origin)
sparse_index("solvers_by_end", Solver.c.ended_at)


def move(
    uow: UnitOfWork, who: Principal, before: Solver, phase: Phase, reason: str, message: str, **changes: Any
) -> Solver:
    """Write the change with its event. If nothing differs, nothing is written."""
    if before.phase in FINAL and phase != before.phase:
        raise RuntimeError(f"{before.id} cannot go from {before.phase} to {phase}")
    after = replace(before, phase=phase, reason=reason, message=message, **changes)
    if after == before:
        return before
    if (phase, message) != (before.phase, before.message):
        record_event(uow, who, after, to_snake(phase).replace("_", "-"), message)
    has_ended = phase in FINAL or (phase in (Phase.FAILED, Phase.TIMED_OUT) and not after.contract)
    ended_at = (before.ended_at or uow.now) if has_ended else None
    return uow.put(replace(after, updated_at=uow.now, ended_at=ended_at))


def record_event(uow: UnitOfWork, who: Principal, solver: Solver, verb: str, detail: str) -> None:
    events.record(uow, who, f"solver.{verb}", solver.id, detail, owner=solver.owner)


async def load_claim(uow: UnitOfWork, solver: Solver) -> Reservation | None:
    """Bring in its reservation, if that exists, and the allocation of what it bought."""
    await uow.load(Reservation, [solver.claim], lock=False)
    reservation = uow.find(Reservation, solver.claim)
    if reservation and reservation.contract:
        await uow.load(Allocation, [id_for(reservation.contract)], lock=False)
    return reservation


async def record(ctx: Context, seen: Solver, decide: Callable[[UnitOfWork], Solver]) -> Solver:
    """Commit a decision about the solver as it was seen. If it has changed since, return it as it is."""

    async def work(uow: UnitOfWork) -> Solver:
        current = await uow.lock(Solver, seen.id)
        if current != seen:
            return current or seen
        await load_claim(uow, seen)
        return decide(uow)

    return await ctx.db.transact(work)

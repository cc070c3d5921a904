"""What users do with solvers. Each action is one commit, and the steps follow in the background."""

import json
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import func, select

from broker.allocation import service as allocation_service
from broker.base.errors import Conflict, InvalidRequest, LimitExceeded, NotFound
from broker.base.names import new_id, quoted
from broker.config.gates import WAIT_FOR_CAPACITY
from broker.db import UnitOfWork, among, idempotency, paging
from broker.db.idempotency import DuplicateRequest, IdempotencyKey
from broker.db.paging import Page, PageRequest
from broker.domain.principal import Principal
from broker.runtime.context import Context
from broker.solver import steps, transitions
from broker.solver.model import FINAL, SEEKING, Phase, Solver, load_claim, move, record_event
from broker.solver.schemas import DEFAULT_WAIT_SECONDS, SolverChange, SolverRequest, SolverTerms

MAX_SEEKING = 1000


async def solve(
    ctx: Context,
    who: Principal,
    request: SolverRequest,
    key: IdempotencyKey | None = None,
    *,
    id: str | None = None,
    origin: str | None = None,
) -> Solver:
    """Store a solver and set it going. One whose `id` exists is returned as it is."""
    if request.configuration and request.selector.type != "Service":
        raise InvalidRequest.at("configuration", "is for a Service, and the selector asks for a K8Slice")
    terms = SolverTerms.model_construct(**{name: getattr(request, name) for name in SolverTerms.model_fields})
    sealed = ctx.vault.seal(json.dumps(request.configuration)) if request.configuration else None

    async def work(uow: UnitOfWork) -> Solver:
        if id and await uow.lock(Solver, id):
            raise DuplicateRequest(id)
        await idempotency.check(uow, key)
        if terms.wait_seconds is not None:
            ctx.settings.gates.require(WAIT_FOR_CAPACITY)
        draft = Solver(
            id=id or new_id("sol"),
            owner=who.name,
            origin=origin,
            terms=terms,
            sealed_configuration=sealed,
            claim=new_id("res"),
            queued_at=uow.now,
            wait_until=uow.now,
            created_at=uow.now,
            updated_at=uow.now,
        )
        idempotency.keep(uow, key, draft.id)
        return await _begin(ctx, uow, who, draft)

    try:
        solver = await ctx.db.transact(work)
    except DuplicateRequest as first:
        return await get(ctx, who, first.result)
    steps.start(ctx, solver)
    return solver


async def change(ctx: Context, who: Principal, id: str, request: SolverChange) -> Solver:
    """It goes on from where it is. One that has given up begins again, at the end of the line."""

    async def work(uow: UnitOfWork) -> Solver:
        before = _own(who, id, await uow.lock(Solver, id))
        if before.phase in FINAL:
            raise Conflict(f"The solver is {before.phase}. Make a new one.")
        if before.origin and who.name != before.owner:
            raise Conflict(
                f"It follows the Solver {before.origin} of {before.owner}. Edit that with kubectl."
            )
        terms = request.applied_to(before.terms)
        if terms.wait_seconds not in (None, before.terms.wait_seconds):
            ctx.settings.gates.require(WAIT_FOR_CAPACITY)
        solver = before
        if terms != before.terms:
            solver = uow.put(replace(before, terms=terms, updated_at=uow.now))
            record_event(uow, who, solver, "changed", f"Set to {request.model_dump_json(exclude_unset=True)}")
        return await _go_on(ctx, uow, who, solver, wanted_to_buy=before.wants_to_buy)

    solver = await ctx.db.transact(work)
    if solver.phase == Phase.FAILED and solver.allocation:
        await allocation_service.retry(ctx, who, solver.allocation)
        solver = await steps.follow(ctx, solver)
    steps.start(ctx, solver)
    return solver


async def delete(ctx: Context, who: Principal, id: str) -> Solver:
    """Stop it and release what it holds. The sweep finishes that if this process cannot."""

    async def work(uow: UnitOfWork) -> Solver:
        solver = _own(who, id, await uow.lock(Solver, id))
        if solver.phase in FINAL:
            return solver
        return move(uow, who, solver, Phase.RELEASED, "Deleted", f"Deleted by {who.name}.")

    return await steps.clear_up(ctx, who, await ctx.db.transact(work))


async def get(ctx: Context, who: Principal, id: str) -> Solver:
    return _own(who, id, await ctx.db.find(Solver, id))


async def page(
    ctx: Context, who: Principal, window: PageRequest, *, phase: Phase | None = None
) -> Page[Solver]:
    return await paging.read(
        ctx.db, Solver, paging.matching(Solver, owner=who.only_owner, phase=phase), window
    )


async def _go_on(
    ctx: Context, uow: UnitOfWork, who: Principal, solver: Solver, *, wanted_to_buy: bool
) -> Solver:
    reservation = await load_claim(uow, solver)
    if reservation and reservation.has_ended and solver.ended_at:
        solver = replace(solver, claim=new_id("res"))  # it landed too late, and was released
    elif reservation or solver.reservation:
        return transitions.reserved(ctx, uow, solver)

    if solver.terms.find_candidate and solver.wants_to_buy == wanted_to_buy:
        if solver.phase in SEEKING:
            return uow.put(replace(solver, wait_until=solver.queued_at + _patience(ctx, solver.terms)))
        if solver.phase == Phase.SOLVED:
            return solver
    return await _begin(ctx, uow, who, solver)


async def _begin(ctx: Context, uow: UnitOfWork, who: Principal, solver: Solver) -> Solver:
    if not solver.terms.find_candidate:
        return move(uow, who, solver, Phase.IDLE, "SwitchedOff", "Turn findCandidate on to begin.")
    others = select(func.count()).where(
        Solver.c.owner == solver.owner, among(Solver.c.phase, SEEKING), Solver.c.id != solver.id
    )
    if (await uow.connection.execute(others)).scalar_one() >= MAX_SEEKING:
        raise LimitExceeded(f"You have {MAX_SEEKING:,} solvers that still seek. Delete one first.")
    return move(
        uow,
        who,
        solver,
        Phase.DISCOVERING,
        "AskingPeers",
        "Waiting for the peers to say what they offer.",
        queued_at=uow.now,
        wait_until=uow.now + _patience(ctx, solver.terms),
        refusals=0,
        retry_at=None,
    )


def _patience(ctx: Context, terms: SolverTerms) -> timedelta:
    default = DEFAULT_WAIT_SECONDS if ctx.settings.gates.is_on(WAIT_FOR_CAPACITY) else 0
    return timedelta(seconds=default if terms.wait_seconds is None else terms.wait_seconds)


def _own(who: Principal, id: str, solver: Solver | None) -> Solver:
    if solver is None or not who.sees(solver.owner):
        raise NotFound(f"There is no solver {quoted(id)}.")
    return solver

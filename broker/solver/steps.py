"""Takes one solver forward. Each step reads where things stand, so it can be repeated at any time."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from broker.allocation import service as allocation_service
from broker.auth import limits
from broker.auth.tokens import ADMIN, Token
from broker.base.errors import BrokerError, CandidateUnavailable, Conflict, Forbidden, NotFound, Overloaded
from broker.db import UnitOfWork
from broker.discovery import service as discovery_service
from broker.discovery.model import MAX_TIMEOUT_SECONDS, Discovery, DiscoveryRequest
from broker.domain.principal import SYSTEM, Principal, Role
from broker.reservation import service as reservation_service
from broker.reservation.model import Reservation
from broker.reservation.schemas import ReservationRequest
from broker.runtime.background import BackgroundTasks
from broker.runtime.context import Context
from broker.solver import configuration, transitions
from broker.solver.model import FINAL, Phase, Solver, record

MAX_CANDIDATES = 20


def start(ctx: Context, solver: Solver) -> None:
    """Advance it in the background."""
    ctx.singleton(BackgroundTasks).start(f"advance {solver.id}", partial(_advance_from_row, ctx, solver.id))


async def advance(ctx: Context, solver: Solver) -> Solver:
    """Take every step that needs no turn in the line."""
    while (after := await _step(ctx, solver)) != solver:
        solver = after
    return solver


async def claim(ctx: Context, solver: Solver) -> Solver:
    """Reserve and buy, or wait for the answer to a claim already made. Only the line calls this."""
    discovery = await _ranked_again(ctx, solver)
    try:
        request = ReservationRequest(
            discovery=discovery.id,
            purchase=True,
            duration_seconds=solver.terms.duration_seconds,
            auto_renew=solver.terms.auto_renew,
            configuration=await _service_input(ctx, solver, discovery),
            solver_id=solver.name,
        )
        await reservation_service.reserve(ctx, await _buyer(ctx, solver), request, id=solver.claim)
    except Overloaded:
        raise
    except BrokerError as refusal:
        solver = await record(ctx, solver, partial(_refused_here, ctx, solver, refusal))
    return await follow(ctx, solver)


async def pass_over(ctx: Context, solver: Solver) -> Solver:
    """Say why there is no room for it, and give up if its time is over."""
    discovery = await _ranked_again(ctx, solver)
    return await record(ctx, solver, lambda uow: transitions.no_room(uow, solver, discovery))


async def explain(ctx: Context, solver: Solver, discovery: Discovery) -> None:
    """Keep a waiter's message true of its refreshed discovery. One that only looks may be done by it."""
    if solver.message == discovery.message:
        return
    if not solver.wants_to_buy:
        await record(ctx, solver, lambda uow: transitions.discovered(uow, solver, discovery))
    elif not discovery.candidates:
        await record(ctx, solver, lambda uow: transitions.no_room(uow, solver, discovery))


async def follow(ctx: Context, solver: Solver) -> Solver:
    """Catch up with its reservation and allocation."""
    reservation = await ctx.db.find(Reservation, solver.claim)
    if solver.ended_at:
        # A claim that was under way when the solver ended may have landed since.
        await _release(ctx, SYSTEM, reservation)
        return solver
    if reservation is None and solver.reservation is None:
        return solver
    if reservation:  # most looks find nothing new, and must not take SQLite's one write lock for that
        allocation = (
            await allocation_service.of_contract(ctx, reservation.contract) if reservation.contract else None
        )
        if transitions.is_up_to_date(solver, reservation, allocation):
            return solver
    return await record(ctx, solver, lambda uow: transitions.reserved(ctx, uow, solver))


async def clear_up(ctx: Context, who: Principal, solver: Solver) -> Solver:
    """Give back what a solver in a final phase still has."""
    await _release(ctx, who, await ctx.db.find(Reservation, solver.claim))
    with suppress(NotFound):
        await discovery_service.delete(ctx, who, solver.discovery_id)
    if solver.discovery is None:
        return solver
    return await record(ctx, solver, lambda uow: uow.put(replace(solver, discovery=None)))


async def _advance_from_row(ctx: Context, id: str) -> None:
    if solver := await ctx.db.find(Solver, id):
        await advance(ctx, solver)


async def _step(ctx: Context, solver: Solver) -> Solver:
    if solver.phase in FINAL:
        return await clear_up(ctx, SYSTEM, solver)
    if (followed := await follow(ctx, solver)) != solver:
        return followed
    if solver.phase == Phase.DISCOVERING:
        discovery = await _discover(ctx, solver)
    elif solver.phase == Phase.WAITING and not solver.wants_to_buy:
        discovery = await _ranked_again(ctx, solver)
    elif solver.phase == Phase.PEERING and solver.allocation is None:
        return await _hand_over(ctx, solver)
    else:
        return solver
    return await record(ctx, solver, lambda uow: transitions.discovered(uow, solver, discovery))


async def _discover(ctx: Context, solver: Solver) -> Discovery:
    request = DiscoveryRequest(
        selector=solver.terms.selector,
        timeout_seconds=min(ctx.settings.peer_timeout_seconds, MAX_TIMEOUT_SECONDS),
        max_candidates=MAX_CANDIDATES,
        solver_id=solver.name,
    )
    owner = Principal(solver.owner, Role.USER)
    return await discovery_service.discover(ctx, owner, request, id=solver.discovery_id)


async def _ranked_again(ctx: Context, solver: Solver) -> Discovery:
    if discovery := await ctx.db.find(Discovery, solver.discovery_id):
        await discovery_service.rank_again(ctx, discovery)
    # Its owner can delete the discovery at any time.
    return await ctx.db.find(Discovery, solver.discovery_id) or await _discover(ctx, solver)


async def _buyer(ctx: Context, solver: Solver) -> Principal:
    owner = solver.owner
    if owner != ADMIN.name and not limits.namespace_of(owner) and not await ctx.db.find(Token, owner):
        raise Forbidden(f"The token {owner} was revoked, so nothing more is bought for it.")
    return await limits.principal(ctx, owner)


async def _service_input(ctx: Context, solver: Solver, discovery: Discovery) -> dict[str, Any] | None:
    """Made anew for each claim. The one that lands keeps its values, and the allocation delivers them."""
    if solver.terms.selector.type != "Service":
        return None
    given = json.loads(ctx.vault.open(solver.sealed_configuration)) if solver.sealed_configuration else {}
    schema = await discovery_service.service_schema(ctx, discovery)
    if schema is None:
        raise CandidateUnavailable("The last instance of the service has just been taken.")
    return configuration.complete(schema, given)


def _refused_here(ctx: Context, solver: Solver, refusal: BrokerError, uow: UnitOfWork) -> Solver:
    # A seller's refusal leaves a reservation, and `follow` reads it there.
    if uow.find(Reservation, solver.claim) or isinstance(refusal, NotFound):
        return solver
    return transitions.refused(ctx, uow, solver, refusal)


async def _hand_over(ctx: Context, solver: Solver) -> Solver:
    with suppress(Conflict):  # the contract has just ended, and the solver will follow
        await allocation_service.allocate(ctx, Principal(solver.owner, Role.USER), solver.contract or "")
    return await follow(ctx, solver)


async def _release(ctx: Context, who: Principal, reservation: Reservation | None) -> None:
    if reservation and not reservation.has_ended:
        # A purchase whose outcome only an admin can settle is released by the sweep, once it is settled.
        with suppress(Conflict):
            as_whom = Principal(reservation.owner, Role.USER) if who == SYSTEM else who
            await reservation_service.release(ctx, as_whom, reservation.id)

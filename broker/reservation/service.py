"""What users do with reservations. Each action is one commit, and then a call if the seller is a peer."""

import asyncio
import time
from collections.abc import Awaitable
from dataclasses import replace

from broker import ledger
from broker.base.errors import BrokerError, Conflict, NotFound, NotSupported
from broker.base.names import new_id, quoted
from broker.config.gates import BUNDLES
from broker.db import UnitOfWork, idempotency, paging
from broker.db.idempotency import DuplicateRequest, IdempotencyKey, IdempotencyRecord
from broker.db.paging import Page, PageRequest
from broker.discovery import service as discovery_service
from broker.domain.principal import Principal
from broker.flavors import rates
from broker.ledger import Hold, Needs
from broker.peers.service import Peer
from broker.reservation import bundles, claim, renewal, transitions
from broker.reservation.claim import Claim
from broker.reservation.model import Intent, Phase, Reservation
from broker.reservation.remote import outbox
from broker.reservation.schemas import RenewRequest, ReservationRequest
from broker.reservation.transitions import Decision
from broker.runtime.context import Context
from broker.telemetry import metrics


async def reserve(
    ctx: Context,
    who: Principal,
    request: ReservationRequest,
    key: IdempotencyKey | None = None,
    *,
    id: str | None = None,
    origin: str | None = None,
) -> Reservation:
    """Claim a candidate. The answer is Pending only while a seller's own answer is unknown.

    An `id` is to the broker's own callers what a key is to clients: one that exists is not claimed again.
    """
    if request.items:
        ctx.settings.gates.require(BUNDLES)

    def decide(uow: UnitOfWork, attempt: Claim) -> Reservation:
        if id and uow.find(Reservation, id):
            raise DuplicateRequest(id)
        draft = request.draft(ctx, uow, who, id or new_id("res"), origin)
        idempotency.keep(uow, key, draft.id)
        if request.items:
            return bundles.place(uow, attempt, draft, request.items)
        return attempt.place(uow, draft, choices)

    with metrics.TimedClaim("buyer") as timed:
        try:
            if key and request.discovery:  # a repeat gets its result even if the discovery is gone by now
                key.check(await ctx.db.find(IdempotencyRecord, key.id))
            request, choices = await _resolve(ctx, who, request)
            placed = await claim.commit(ctx, who, choices, decide, Needs(locks=[(Reservation, id)], key=key))
            reservation = await (bundles.start if placed.items else outbox.run_pending_calls)(ctx, placed)
            if reservation.phase == Phase.PENDING:
                timed.outcome = "pending"
        except DuplicateRequest as first:
            timed.outcome = "repeated"
            reservation = await _wait_for_call(ctx, await get(ctx, who, first.result))
        if reservation.phase == Phase.FAILED or (reservation.phase == Phase.EXPIRED and reservation.problem):
            raise _refusal(reservation)
    return reservation


async def _resolve(
    ctx: Context, who: Principal, request: ReservationRequest
) -> tuple[ReservationRequest, list[str]]:
    """The candidates in question, and the request with what it inherits from its discovery."""
    if request.discovery is None:
        return request, [item.candidate for item in request.items or ()] or [request.candidate or ""]
    found = await discovery_service.get(ctx, who, request.discovery)
    selector, most = found.request.selector, request.max_cost_per_hour
    inherited = {
        "resources": request.resources if any(request.resources or ()) else selector.slice,
        "max_cost_per_hour": selector.max_cost_per_hour if most is None else most,
    }
    return request.model_copy(update=inherited), found.candidates


async def purchase(ctx: Context, who: Principal, id: str, key: IdempotencyKey | None = None) -> Reservation:
    def decide(uow: UnitOfWork, reservation: Reservation) -> Reservation:
        transitions.require_not_ended(reservation)
        if reservation.phase == Phase.PURCHASED or reservation.intent == Intent.PURCHASE:
            return reservation
        if reservation.phase == Phase.PENDING:  # the purchase follows as soon as the hold is known
            return uow.put(replace(reservation, buy=True))
        ledger.require_live(uow.get(Hold, reservation.hold))
        if reservation.is_remote:
            return transitions.await_seller(ctx, uow, who, reservation, Intent.PURCHASE)
        return transitions.purchase(ctx, uow, who, reservation)

    seen = await get(ctx, who, id)
    if seen.bundle:
        raise Conflict(f"This is an item of {seen.bundle}. Purchase that, which is all or none.")
    if seen.items:
        reservation = await _once(ctx, seen, bundles.purchase(ctx, seen, key))
    else:
        reservation = await _act(ctx, seen, decide, key)
    if reservation.problem and reservation.phase in (Phase.HELD, Phase.EXPIRED, Phase.FAILED):
        raise _refusal(reservation)
    # What was bought may be over by the time of this answer, or of a repeat. It was not refused for that.
    parts = await bundles.items_of(ctx, [reservation]) or [reservation]
    if not all(part.contract for part in parts):
        transitions.require_not_ended(reservation)
    return reservation


async def renew(
    ctx: Context, who: Principal, id: str, request: RenewRequest, key: IdempotencyKey | None = None
) -> Reservation:
    seen, current_rates = await get(ctx, who, id), await rates.current(ctx)
    if seen.is_remote and not seen.has_ended and not await _is_extended(ctx, seen):
        raise NotSupported(f"{seen.peer} is a FLUIDOS node, which cannot renew. Make a new reservation.")

    def decide(uow: UnitOfWork, reservation: Reservation) -> Reservation:
        transitions.require_not_ended(reservation)
        return renewal.renew(ctx, uow, who, reservation, request, current_rates)

    if seen.items:
        return await _once(ctx, seen, bundles.renew(ctx, who, seen, request, current_rates, key))
    reservation = await _act(ctx, seen, decide, key)
    if reservation.problem and (reservation.phase == Phase.FAILED or not reservation.intent):
        raise _refusal(reservation)
    return reservation


async def release(ctx: Context, who: Principal, id: str, *, only_if: Phase | None = None) -> Reservation:
    """Release the hold or end the contract. A seller that cannot be told now is told later.

    `only_if` is the phase that a person saw when they agreed, so that giving up a hold never ends a contract.
    """

    def require_as_seen(reservation: Reservation) -> None:
        if reservation.phase == Phase.PURCHASED and only_if not in (None, Phase.PURCHASED):
            raise Conflict("It has been purchased meanwhile, so releasing it would end a contract.")

    seen = await get(ctx, who, id)
    if seen.items:
        require_as_seen(seen)
        return await bundles.release(ctx, who, seen)
    is_blind = seen.is_remote and not await _is_extended(ctx, seen)

    def decide(uow: UnitOfWork, reservation: Reservation) -> Reservation:
        require_as_seen(reservation)
        reservation = transitions.expire_if_due(ctx, uow, reservation)
        if reservation.has_ended:
            return reservation
        if is_blind and reservation.intent == Intent.PURCHASE:
            raise Conflict(
                f"It is not known whether {reservation.peer} has sold this. An admin must settle it."
            )
        why = f"Released by {who.name}"
        if is_blind:
            why += f". {reservation.peer} has no way to be told, so it may keep this until its end"
        tell_seller = reservation.is_remote and not is_blind and reservation.intent != Intent.CHOOSE
        return transitions.end(ctx, uow, who, reservation, Phase.RELEASED, why, tell_seller=tell_seller)

    return await _act(ctx, seen, decide, None)


async def get(ctx: Context, who: Principal, id: str) -> Reservation:
    reservation = await ctx.db.find(Reservation, id)
    if reservation is None or not who.sees(reservation.owner):
        raise NotFound(f"There is no reservation {quoted(id)}.")
    return reservation


async def behind(ctx: Context, contract: str) -> Reservation:
    """The reservation that bought a contract."""
    (reservation,) = await ctx.db.records(Reservation, paging.matching(Reservation, contract=contract))
    return reservation


async def page(
    ctx: Context,
    who: Principal,
    window: PageRequest,
    *,
    phase: Phase | None = None,
    candidate: str | None = None,
) -> Page[Reservation]:
    query = paging.matching(Reservation, owner=who.only_owner, phase=phase, candidate=candidate)
    return await paging.read(ctx.db, Reservation, query, window)


async def _act(ctx: Context, seen: Reservation, decide: Decision, key: IdempotencyKey | None) -> Reservation:
    """Commit a decision, and make the call if this very decision made one due."""
    has_turn = False

    def recorded(uow: UnitOfWork, before: Reservation) -> Reservation:
        nonlocal has_turn
        after = decide(uow, before)
        has_turn = after.intent != before.intent
        idempotency.keep(uow, key, after.id)
        return after

    try:
        reservation = await transitions.change(ctx, seen, recorded, key=key)
    except DuplicateRequest:
        reservation, has_turn = await ctx.db.find(Reservation, seen.id) or seen, False
    return await (outbox.run_pending_calls if has_turn else _wait_for_call)(ctx, reservation)


async def _once(ctx: Context, seen: Reservation, action: Awaitable[Reservation]) -> Reservation:
    try:
        return await action
    except DuplicateRequest:
        return await ctx.db.find(Reservation, seen.id) or seen


async def _wait_for_call(ctx: Context, reservation: Reservation) -> Reservation:
    """Give the call that another request is making the time to end."""
    deadline = time.monotonic() + ctx.settings.peer_timeout_seconds
    while reservation.is_calling and time.monotonic() < deadline:
        await asyncio.sleep(0.05)
        reservation = await ctx.db.find(Reservation, reservation.id) or reservation
    return reservation


async def _is_extended(ctx: Context, reservation: Reservation) -> bool:
    peer = await ctx.db.find(Peer, reservation.peer)
    return peer is None or peer.extended


def _refusal(reservation: Reservation) -> BrokerError:
    return BrokerError.from_problem({**(reservation.problem or {}), "reservation": reservation.id})

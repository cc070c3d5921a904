"""What happens to the ledger and the contract as a reservation changes phase. No call is made here."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from broker import ledger
from broker.base import times
from broker.base.errors import BrokerError, CandidateUnavailable, Conflict, HoldExpired
from broker.base.names import new_id
from broker.candidates.model import listing_kind
from broker.contracts import lifecycle
from broker.contracts.model import Contract, EndReason, Side
from broker.db import UnitOfWork, replace
from broker.db.idempotency import IdempotencyKey
from broker.domain.principal import SYSTEM, Principal
from broker.flavors.listing import Listing
from broker.ledger import Hold, HoldState
from broker.ledger.locking import Row
from broker.peers.wire import ContractStatus
from broker.reservation.model import Intent, Phase, Reservation, move, record_event
from broker.runtime.context import Context
from broker.telemetry import logs

Decision = Callable[[UnitOfWork, Reservation], Reservation]


class _Moved(Exception):
    def __init__(self, current: Reservation) -> None:
        self.current = current


async def change(
    ctx: Context,
    seen: Reservation,
    decide: Decision,
    *,
    key: IdempotencyKey | None = None,
    also: Row | None = None,
) -> Reservation:
    """Commit a decision about the reservation as it is by then, with its hold, contract and listing."""

    def guarded(uow: UnitOfWork) -> Reservation:
        current = uow.get(Reservation, seen.id)
        if (current.hold, current.contract) != (seen.hold, seen.contract):
            raise _Moved(current)
        return decide(uow, current)

    while True:
        needs = seen.needs(key)
        reads = [*needs.reads, (listing_kind(seen.candidate), seen.candidate), *([also] if also else [])]
        try:
            return await ledger.commit(ctx, guarded, needs._replace(reads=reads))
        except _Moved as moved:
            seen = moved.current


def listing_of(uow: UnitOfWork, reservation: Reservation) -> Listing | None:
    return uow.find(listing_kind(reservation.candidate), reservation.candidate)


def require_not_ended(reservation: Reservation) -> None:
    if reservation.phase == Phase.EXPIRED and not reservation.contract:
        raise HoldExpired("The hold has expired. Make a new reservation.")
    if reservation.has_ended:
        raise Conflict(f"The reservation is {reservation.phase}. Make a new one.")


def start_intent(ctx: Context, uow: UnitOfWork, intent: Intent) -> dict[str, Any]:
    """The fields of a new intent. Whoever records it makes the first call, and the sweep waits for that."""
    request_id = logs.request_id.get() or logs.new_request_id()
    return {"intent": intent, "attempts": 1, "due_at": turn_ends(ctx, uow), "request_id": request_id}


def turn_ends(ctx: Context, uow: UnitOfWork) -> datetime:
    return uow.now + timedelta(seconds=ctx.settings.peer_timeout_seconds + 1)


def hold_until(
    uow: UnitOfWork, who: Principal, reservation: Reservation, until: datetime, **changes: Any
) -> Reservation:
    ledger.extend(uow, uow.get(Hold, reservation.hold), until)
    why = f"{reservation.resources} of {reservation.candidate}, held until {times.format_time(until)}"
    return move(uow, who, reservation, Phase.HELD, why, expires_at=until, due_at=until, **changes)


def await_seller(
    ctx: Context, uow: UnitOfWork, who: Principal, reservation: Reservation, intent: Intent
) -> Reservation:
    """Pin the hold, so that it cannot expire here while the seller may have acted on it."""
    ledger.extend(uow, uow.get(Hold, reservation.hold), None)
    why = f"Asking {reservation.peer} to {intent} {reservation.resources} of {reservation.candidate}"
    return move(uow, who, reservation, Phase.PENDING, why, **start_intent(ctx, uow, intent))


def purchase(
    ctx: Context,
    uow: UnitOfWork,
    who: Principal,
    reservation: Reservation,
    sold: ContractStatus | None = None,
    seller: str = "",
) -> Reservation:
    """Sign the contract: for one of our own flavors, or for what a peer has `sold` us."""
    contract = _sign(ctx, uow, who, reservation, sold, seller)
    why = f"{contract.resources} of {contract.candidate}, as {contract.id}"
    return follow(ctx, uow, who, reservation, contract, why)


def record_overtaken(
    ctx: Context, uow: UnitOfWork, reservation: Reservation, sold: ContractStatus, seller: str
) -> Reservation:
    """The seller had sold it before it heard of the end. The contract is over, and both sides keep it."""
    contract = _sign(ctx, uow, SYSTEM, reservation, sold, seller)
    lifecycle.end(uow, SYSTEM, contract, EndReason.RELEASED)
    return replace(reservation, contract=contract.id)


def _sign(
    ctx: Context,
    uow: UnitOfWork,
    who: Principal,
    reservation: Reservation,
    sold: ContractStatus | None,
    seller: str,
) -> Contract:
    listing = listing_of(uow, reservation)
    if listing is None:
        raise CandidateUnavailable(f"{reservation.candidate} was withdrawn. Choose another candidate.")
    contract = Contract(
        id=_contract_id(uow, sold),
        side=Side.BOUGHT if sold else Side.LOCAL,
        owner=reservation.owner,
        buyer=ctx.node_id,
        seller=seller or ctx.node_id,
        candidate=reservation.candidate,
        flavor=reservation.flavor,
        offer=listing.offer,
        hold=reservation.hold,
        transaction=reservation.transaction or reservation.hold,
        seller_contract=sold.contract_id if sold else None,
        resources=reservation.resources,
        price=reservation.price,
        cost_per_hour=reservation.cost_per_hour,
        sealed_configuration=reservation.sealed_configuration,
        duration_seconds=reservation.duration_seconds,
        expires_at=sold.expiration_time
        if sold
        else lifecycle.term_end(ctx.settings, uow.now, reservation.duration_seconds),
        created_at=uow.now,
    )
    return lifecycle.sign(uow, ctx.settings, who, contract)


def _contract_id(uow: UnitOfWork, sold: ContractStatus | None) -> str:
    """The seller's id where that can be ours too, so that both admins speak of the same one."""
    if (
        sold
        and re.fullmatch(r"con-[0-9a-f]{23}", sold.contract_id)
        and not uow.find(Contract, sold.contract_id)
    ):
        return sold.contract_id
    return new_id("con")


def follow(
    ctx: Context, uow: UnitOfWork, who: Principal, reservation: Reservation, contract: Contract, why: str
) -> Reservation:
    """Take on the terms of a contract that was just signed or renewed."""
    terms = {
        "price": contract.price,
        "cost_per_hour": contract.cost_per_hour,
        "expires_at": contract.expires_at,
    }
    due_at = next_deadline(ctx, uow, reservation, contract)
    return move(uow, who, reservation, Phase.PURCHASED, why, contract=contract.id, due_at=due_at, **terms)


def next_deadline(
    ctx: Context, uow: UnitOfWork, reservation: Reservation, contract: Contract
) -> datetime | None:
    """The time to renew, or else the end. After a refused renewal, half of what is left."""
    lead = 2 * lifecycle.notice(ctx.settings, uow.now, contract)
    if contract.expires_at and reservation.auto_renew and lead > timedelta(seconds=0.2):
        return contract.expires_at - lead
    return contract.expires_at


def not_renewed(ctx: Context, uow: UnitOfWork, reservation: Reservation, refusal: BrokerError) -> Reservation:
    contract = uow.get(Contract, reservation.contract or "")
    if reservation.problem != refusal.as_problem():
        record_event(uow, SYSTEM, reservation, "not-renewed", refusal.detail)
    due_at = next_deadline(ctx, uow, reservation, contract)
    return uow.put(
        replace(reservation, intent=None, renewal=None, problem=refusal.as_problem(), due_at=due_at)
    )


def end(
    ctx: Context,
    uow: UnitOfWork,
    who: Principal,
    reservation: Reservation,
    phase: Phase,
    why: str,
    *,
    tell_seller: bool = False,
    problem: BrokerError | None = None,
) -> Reservation:
    """End it. If the seller must be told, what it holds here stays taken until the seller has heard."""
    if reservation.contract:
        reason = EndReason.RELEASED if who.name == reservation.owner else EndReason.REVOKED
        reason = EndReason.EXPIRED if phase == Phase.EXPIRED else reason
        lifecycle.end(uow, who, uow.get(Contract, reservation.contract), reason, wait=tell_seller)
    elif not tell_seller:
        ledger.release(uow, uow.get(Hold, reservation.hold))
    owed = start_intent(ctx, uow, Intent.RELEASE) if tell_seller else {}
    if reservation.intent == Intent.PURCHASE:  # so that the release asks whether it came too late
        reservation = replace(reservation, buy=True)
    return move(uow, who, reservation, phase, why, problem=problem and problem.as_problem(), **owed)


def finish_release(uow: UnitOfWork, who: Principal, reservation: Reservation, why: str) -> Reservation:
    """Free what an ended reservation kept while its seller had not heard of the end."""
    if reservation.contract:
        lifecycle.close(uow, who, uow.get(Contract, reservation.contract))
    else:
        ledger.release(uow, uow.get(Hold, reservation.hold))
    record_event(uow, who, reservation, "settled", why)
    problem = reservation.problem if reservation.phase == Phase.FAILED else None
    return uow.put(replace(reservation, intent=None, due_at=None, problem=problem, updated_at=uow.now))


def expire_if_due(ctx: Context, uow: UnitOfWork, reservation: Reservation) -> Reservation:
    if reservation.phase == Phase.HELD and uow.get(Hold, reservation.hold).state == HoldState.EXPIRED:
        return end(ctx, uow, SYSTEM, reservation, Phase.EXPIRED, "The hold was not purchased in time")
    # While a renewal's outcome is unknown, the contract may have a later end than we know of.
    is_settled = reservation.phase == Phase.PURCHASED and not reservation.intent
    if is_settled and reservation.expires_at and reservation.expires_at <= uow.now:
        return end(ctx, uow, SYSTEM, reservation, Phase.EXPIRED, "The contract reached its end")
    return reservation

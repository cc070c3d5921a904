"""Extending a hold or a contract."""

import math
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction

from broker import ledger
from broker.base.errors import Conflict, InvalidRequest
from broker.base.schema import MAX_SECONDS
from broker.contracts import lifecycle
from broker.contracts.model import Contract
from broker.db import UnitOfWork
from broker.domain.money import Price, Rates
from broker.domain.principal import Principal
from broker.ledger import Hold
from broker.peers.wire import ContractRenewal
from broker.reservation import transitions
from broker.reservation.model import Intent, Phase, Reservation, record_event
from broker.reservation.schemas import RenewRequest
from broker.runtime.context import Context


def renew(
    ctx: Context,
    uow: UnitOfWork,
    who: Principal,
    reservation: Reservation,
    request: RenewRequest,
    rates: Rates,
) -> Reservation:
    if request.expires_at and request.expires_at <= uow.now:
        raise InvalidRequest.at("expiresAt", "is in the past")
    if reservation.intent:
        raise Conflict(f"The outcome of its {reservation.intent} is not known yet. Try again once it is.")
    if reservation.phase == Phase.HELD:
        return _renew_hold(ctx, uow, who, reservation, request)
    return _renew_contract(ctx, uow, who, reservation, request, rates)


def _renew_hold(
    ctx: Context, uow: UnitOfWork, who: Principal, reservation: Reservation, request: RenewRequest
) -> Reservation:
    if request.duration_seconds is not None:
        raise InvalidRequest.at("durationSeconds", "is for a contract. For a hold, give holdSeconds")
    ledger.require_live(uow.get(Hold, reservation.hold))
    seconds = request.hold_seconds or reservation.hold_seconds
    if request.expires_at:
        seconds = min(math.ceil((request.expires_at - uow.now).total_seconds()), MAX_SECONDS)
    if reservation.is_remote:
        return transitions.await_seller(
            ctx, uow, who, replace(reservation, hold_seconds=seconds), Intent.RENEW
        )
    until = uow.now + timedelta(seconds=min(seconds, ctx.settings.max_hold_seconds))
    until = max(until, reservation.expires_at or until)
    return transitions.hold_until(uow, who, reservation, until, hold_seconds=seconds)


def _renew_contract(
    ctx: Context,
    uow: UnitOfWork,
    who: Principal,
    reservation: Reservation,
    request: RenewRequest,
    rates: Rates,
) -> Reservation:
    if request.hold_seconds is not None:
        raise InvalidRequest.at("holdSeconds", "is for a hold. For a contract, give durationSeconds")
    contract = uow.get(Contract, reservation.contract or "")
    lifecycle.require_active(uow, contract)
    until = request.expires_at or _later_end(uow, contract, request.duration_seconds)
    if contract.expires_at is None or (until and until <= contract.expires_at):
        return uow.put(replace(reservation, problem=None))
    max_price = _ceiling(ctx, contract, request.max_cost_per_hour, rates)
    if reservation.is_remote:
        record_event(uow, who, reservation, "renewing", f"Asking {reservation.peer} to renew {contract.id}")
        renewal, owed = (
            ContractRenewal(expiration_time=until, max_price=max_price),
            transitions.start_intent(ctx, uow, Intent.RENEW),
        )
        return uow.put(replace(reservation, renewal=renewal, problem=None, updated_at=uow.now, **owed))
    listing = transitions.listing_of(uow, reservation)
    offer = listing.offer if listing else None
    renewed = lifecycle.renew(
        uow, ctx.settings, who, contract, until, offer=offer, max_price=max_price, rates=rates
    )
    return transitions.follow(ctx, uow, who, reservation, renewed, f"Renewed {contract.id}")


def _later_end(uow: UnitOfWork, contract: Contract, seconds: int | None) -> datetime | None:
    seconds = contract.duration_seconds if seconds is None else seconds
    if not seconds or contract.expires_at is None:
        return None
    return min(
        contract.expires_at + timedelta(seconds=seconds), uow.now + timedelta(seconds=10 * MAX_SECONDS)
    )


def _ceiling(ctx: Context, contract: Contract, most: Decimal | None, rates: Rates) -> Price | None:
    """A bound on the cost, in the contract's own currency, which the seller is sure to understand."""
    if most is None:
        return None
    currency = (
        contract.price.currency
        if contract.price and contract.price.currency in rates
        else ctx.settings.currency
    )
    return Price(amount=most, currency=currency).times(1 / Fraction(rates[currency]))

"""Every change to a contract. The book must hold `contract.needs`."""

from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from broker import events, ledger
from broker.base import times
from broker.base.errors import CandidateUnavailable, Conflict, InvalidRequest, PriceChanged
from broker.config.settings import Settings
from broker.contracts.model import Contract, ContractPhase, EndReason, Side
from broker.db import UnitOfWork, replace
from broker.domain import money, slices
from broker.domain.money import Price, Rates
from broker.domain.offers import Offer
from broker.domain.principal import Principal
from broker.ledger import Hold, Pool


def capped(settings: Settings, now: datetime, until: datetime | None) -> datetime | None:
    """The end that this broker grants, as a seller, to one who asks for `until`. None is no end."""
    if not settings.max_contract_seconds:
        return until
    latest = now + timedelta(seconds=settings.max_contract_seconds)
    return min(until or latest, latest)


def term_end(settings: Settings, now: datetime, duration_seconds: int) -> datetime | None:
    return capped(settings, now, now + timedelta(seconds=duration_seconds) if duration_seconds else None)


def notice(settings: Settings, now: datetime, contract: Contract) -> timedelta:
    """How long before its end a contract warns of it. Renewal comes at twice that, so before the warning."""
    left = (contract.expires_at or now) - now
    term = timedelta(seconds=contract.duration_seconds) or left
    return min(left / 4, term / 4, timedelta(seconds=settings.end_warning_seconds))


def sign(uow: UnitOfWork, settings: Settings, who: Principal, contract: Contract) -> Contract:
    """Turn the contract's hold into a sale."""
    ledger.sell(uow, uow.get(Hold, contract.hold), agreed=contract.side == Side.BOUGHT)
    price = contract.price or "an unknown price"
    detail = f"{contract.resources} of {contract.candidate} at {price}, {_until(contract.expires_at)}"
    _record_event(uow, who, contract, "signed", detail)
    return uow.put(_scheduled(uow, settings, contract))


def require_active(uow: UnitOfWork, contract: Contract) -> None:
    if contract.phase != ContractPhase.ACTIVE or (contract.expires_at and contract.expires_at <= uow.now):
        raise Conflict("The contract has ended. Make a new reservation.")


def renew(
    uow: UnitOfWork,
    settings: Settings,
    who: Principal,
    contract: Contract,
    until: datetime | None,
    *,
    offer: Offer | None,
    max_price: Price | None,
    rates: Rates,
) -> Contract:
    """As the seller: extend at the flavor's present price, if that is no more than the buyer agrees to."""
    require_active(uow, contract)
    if until and until <= uow.now:
        raise InvalidRequest.at("expiresAt", "is in the past")
    until = capped(settings, uow.now, until)
    if contract.expires_at is None or (until and until <= contract.expires_at):
        return contract
    if offer is None or any(uow.get(Pool, contract.candidate).overhang):
        raise CandidateUnavailable(
            f"{contract.flavor} was withdrawn or shrunk, so the contract runs only until its present end.",
            candidate=contract.candidate,
        )
    price, agreed = slices.price_of(offer, contract.resources), max_price or contract.price
    if money.is_more_expensive(price, agreed, rates):
        raise PriceChanged(
            f"The price is now {price or 'unknown'}, and {agreed or 'an unknown price'} was agreed. "
            "Renew with a maxCostPerHour that covers it."
        )
    return extend(uow, settings, who, contract, until, price, money.cost_per_hour(price, rates))


def extend(
    uow: UnitOfWork,
    settings: Settings,
    who: Principal,
    contract: Contract,
    until: datetime | None,
    price: Price | None,
    cost: Decimal | None,
) -> Contract:
    renewed = _scheduled(uow, settings, replace(contract, expires_at=until, price=price, cost_per_hour=cost))
    return _change(uow, who, renewed, "renewed", f"At {price or 'an unknown price'}, {_until(until)}")


def warn(uow: UnitOfWork, who: Principal, contract: Contract) -> None:
    _record_event(uow, who, contract, "expiring", f"Runs {_until(contract.expires_at)} unless it is renewed")
    uow.put(replace(contract, warn_at=None))


def flag(uow: UnitOfWork, who: Principal, contract: Contract, reason: str | None) -> Contract:
    """Ask for an admin's attention, or with None, stop asking."""
    if contract.flag == reason or contract.phase != ContractPhase.ACTIVE:
        return contract
    return _change(
        uow, who, contract, "flagged" if reason else "unflagged", reason or "In order", flag=reason
    )


def hand_over(uow: UnitOfWork, contract: Contract) -> None:
    """From now on something of the buyer's may be in the cluster, so an end must wait for the teardown."""
    uow.put(replace(contract, handed_over=True))


def end(
    uow: UnitOfWork, who: Principal, contract: Contract, reason: EndReason, *, wait: bool = False
) -> Contract:
    """End it. If it was handed over, or if told to `wait`, its capacity stays taken until `close`."""
    if contract.phase != ContractPhase.ACTIVE:
        return contract
    over = replace(contract, end_reason=reason, warn_at=None, due_at=None)
    if not (wait or contract.handed_over):
        return close(uow, who, over)
    detail = f"{reason.capitalize()}. Its capacity returns once it is free"
    return _change(uow, who, over, "ending", detail, phase=ContractPhase.ENDING)


def close(uow: UnitOfWork, who: Principal, contract: Contract) -> Contract:
    """Give the capacity of an ended contract back to its pool."""
    if contract.phase == ContractPhase.ENDED:
        return contract
    ledger.release(uow, uow.get(Hold, contract.hold))
    detail = f"{str(contract.end_reason).capitalize()}: {contract.resources} returned"
    return _change(uow, who, contract, "ended", detail, phase=ContractPhase.ENDED, ended_at=uow.now)


def _scheduled(uow: UnitOfWork, settings: Settings, contract: Contract) -> Contract:
    end = contract.expires_at
    warn_at = end and end - notice(settings, uow.now, contract)
    return replace(contract, warn_at=warn_at, due_at=end if contract.side == Side.SOLD else None)


def _change(
    uow: UnitOfWork, who: Principal, contract: Contract, verb: str, detail: str, **fields: Any
) -> Contract:
    _record_event(uow, who, contract, verb, detail)
    return uow.put(replace(contract, changed_at=uow.now, **fields))


def _record_event(uow: UnitOfWork, who: Principal, contract: Contract, verb: str, detail: str) -> None:
    events.record(
        uow, who, f"contract.{verb}", contract.id, detail, owner=contract.owner, candidate=contract.candidate
    )


def _until(end: datetime | None) -> str:
    return f"until {times.format_time(end)}" if end else "with no end"

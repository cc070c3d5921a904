"""Every change to a capacity figure. The book must hold the pool's lock: see `locking`."""

from datetime import datetime

from broker import events
from broker.base.errors import CandidateUnavailable, Conflict, HoldExpired, LimitExceeded
from broker.db import UnitOfWork, replace
from broker.domain import slices
from broker.domain.amounts import NOTHING, RESOURCES, Amounts, format_quantity
from broker.domain.principal import DEFAULT_LIVE_HOLDS, SYSTEM, Principal
from broker.ledger.model import Account, Hold, HoldState, Pool


def hold(
    uow: UnitOfWork,
    id: str,
    pool_id: str,
    who: Principal,
    amounts: Amounts,
    until: datetime | None,
    asked: Amounts = NOTHING,
) -> Hold:
    """Check and debit. `asked` is what the claimant named of the amounts, to word a refusal by."""
    pool = uow.get(Pool, pool_id)
    account = uow.find(Account, who.name) or Account(id=who.name)
    _check_limits(who, account, amounts)
    _check_room(pool, amounts, asked)
    used = pool.used.plus(amounts)
    uow.put(replace(pool, used=used, open_holds=pool.open_holds + 1, version=pool.version + 1))
    uow.put(Account(id=account.id, used=account.used.plus(amounts), open_holds=account.open_holds + 1))
    return uow.put(
        Hold(id=id, pool=pool_id, owner=who.name, amounts=amounts, state=HoldState.HELD, expires_at=until)
    )


def require_live(hold: Hold) -> None:
    """Locking a pool expires what is due in it, so a late call finds its hold expired already."""
    if hold.state == HoldState.EXPIRED:
        raise HoldExpired("The hold has expired. Make a new reservation.")
    if hold.state != HoldState.HELD:
        raise Conflict(f"The hold was {hold.state} already.")


def extend(uow: UnitOfWork, hold: Hold, until: datetime | None) -> Hold:
    """Move the expiry. With None, the hold cannot expire."""
    require_live(hold)
    return uow.put(replace(hold, expires_at=until))


def sell(uow: UnitOfWork, hold: Hold, *, agreed: bool = False) -> Hold:
    """Turn a hold into a sale. `agreed` records one that a peer has made, and so cannot be refused."""
    require_live(hold)
    pool, account = uow.get(Pool, hold.pool), uow.get(Account, hold.owner)
    if any(pool.overhang) and not agreed:
        raise _closed(pool)
    uow.put(replace(pool, sold=pool.sold.plus(hold.amounts), open_holds=pool.open_holds - 1))
    uow.put(replace(account, open_holds=account.open_holds - 1))
    return uow.put(replace(hold, state=HoldState.SOLD, expires_at=None))


def release(uow: UnitOfWork, hold: Hold) -> Hold:
    """Credit what was held or sold. A hold that has ended stays as it is."""
    if hold.ended_at:
        return hold
    return _credit(uow, hold, HoldState.RETURNED if hold.state == HoldState.SOLD else HoldState.RELEASED)


def expire(uow: UnitOfWork, hold: Hold) -> None:
    _credit(uow, hold, HoldState.EXPIRED)
    detail = f"Not purchased in time: {hold.amounts} returned"
    events.record(uow, SYSTEM, "hold.expired", hold.id, detail, owner=hold.owner, candidate=hold.pool)


def set_capacity(
    uow: UnitOfWork, id: str, capacity: Amounts, *, selling: bool, elsewhere: Amounts = NOTHING
) -> Pool:
    """Create or resize a pool. What is in use stays, even if it no longer fits."""
    pool = uow.find(Pool, id) or Pool(id=id, capacity=capacity, selling=selling, restocked_at=uow.now)
    return uow.put(
        replace(
            pool,
            capacity=capacity,
            overhang=pool.used.minus(capacity),
            elsewhere=elsewhere,
            selling=selling,
            version=pool.version + 1,
            restocked_at=uow.now,
        )
    )


def stop_selling(uow: UnitOfWork, id: str) -> None:
    pool = uow.get(Pool, id)
    uow.put(replace(pool, selling=False, version=pool.version + 1))


def _credit(uow: UnitOfWork, hold: Hold, state: HoldState) -> Hold:
    pool, account = uow.get(Pool, hold.pool), uow.get(Account, hold.owner)
    was_open = hold.state == HoldState.HELD
    used = pool.used.minus(hold.amounts)
    uow.put(
        replace(
            pool,
            used=used,
            overhang=used.minus(pool.capacity),
            sold=pool.sold if was_open else pool.sold.minus(hold.amounts),
            open_holds=pool.open_holds - was_open,
            version=pool.version + 1,
            # The end of an overhang lifts the flag of the pool's contracts, which buyers must hear of.
            restocked_at=uow.now if any(pool.overhang) else pool.restocked_at,
        )
    )
    uow.put(replace(account, used=account.used.minus(hold.amounts), open_holds=account.open_holds - was_open))
    return uow.put(replace(hold, state=state, expires_at=None, ended_at=uow.now))


def _check_room(pool: Pool, amounts: Amounts, asked: Amounts) -> None:
    if not pool.is_open:
        raise _closed(pool)
    if lacking := slices.shortfalls(amounts, pool.free, asked):
        raise slices.unavailable(pool.id, lacking)


def _closed(pool: Pool) -> CandidateUnavailable:
    why = f"its owner shrank it below what is in use, by {pool.overhang}" if any(pool.overhang) else None
    return CandidateUnavailable(
        f"{pool.id} is not for sale: {why or 'its owner has withdrawn it'}. Choose another candidate.",
        candidate=pool.id,
    )


def _check_limits(who: Principal, account: Account, amounts: Amounts) -> None:
    limits = who.limits
    most_holds = limits.holds if limits and limits.holds is not None else DEFAULT_LIVE_HOLDS
    if account.open_holds >= most_holds:
        raise _over_limit("holds", 1, account.open_holds, most_holds)
    if limits is None:
        return
    for resource, asked, used in zip(RESOURCES, amounts, account.used, strict=True):
        limit = getattr(limits, resource)
        if asked and limit is not None and used + asked > limit:
            raise _over_limit(
                resource, *(format_quantity(resource, amount) for amount in (asked, used, limit))
            )


def _over_limit(what: str, asked: str | int, used: str | int, limit: str | int) -> LimitExceeded:
    return LimitExceeded(
        f"Over the limit for {what}: asked {asked}, in use {used}, limit {limit}. "
        "Release something, or ask the admin for a higher limit.",
        constraint=what,
        asked=asked,
        used=used,
        limit=limit,
    )

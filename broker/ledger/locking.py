"""Loads and locks what a group of decisions needs: one round trip for the locks, and one for the rest.

The order is the same in every transaction, so none can deadlock: pools, then the flows' tables by name,
then accounts, each in id order. Holds need no lock of their own, since their pool's covers them.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import select, union_all

from broker.db import Now, Prepared, Record, UnitOfWork, among
from broker.db.columns import among_rows
from broker.db.failures import StaleRead
from broker.db.idempotency import IdempotencyKey, IdempotencyRecord
from broker.domain.principal import Principal
from broker.ledger import entries
from broker.ledger.model import Account, Hold, Pool

Row = tuple[type[Record], str | None]


class Needs(NamedTuple):
    """What one decision will look at."""

    pools: Collection[str] = ()
    locks: Collection[Row] = ()
    reads: Collection[Row] = ()
    """Holds, and other rows that only change under the lock of one of `pools`."""
    claimant: Principal | None = None
    key: IdempotencyKey | None = None


_clock = select(Now().label("now")).subquery()
_IS_DUE = among(Hold.c.pool, "pools") & (Hold.c.expires_at <= Now())
_CLOCK_AND_DUE = Prepared(select(_clock.c.now, Hold.table).outerjoin_from(_clock, Hold.table, _IS_DUE))
_POOLS_DUE_TO = Prepared(
    select(Hold.c.pool).where(among(Hold.c.owner, "owners"), Hold.c.expires_at <= Now()).distinct()
)
_owners = union_all(
    select(Account.c.id).where(among(Account.c.id, "claimants")),
    select(Hold.c.owner).where(among(Hold.c.id, "holds")),
    select(Hold.c.owner).where(_IS_DUE),
)
_ACCOUNTS = Prepared(
    select(Account.table)
    .where(among_rows(Account.c.id, _owners))
    .order_by(Account.c.id)
    .with_for_update(key_share=True)
)


async def lock(uow: UnitOfWork, needs: Sequence[Needs]) -> None:
    """Prepare the book, read the clock after the wait for the pools, and expire what is due in them."""
    pools = {pool for need in needs for pool in need.pools}
    claimants = {need.claimant.name for need in needs if need.claimant}
    if limited := {need.claimant.name for need in needs if need.claimant and need.claimant.limits}:
        # An expired hold must not count against its owner's limit, whichever pool it is in.
        pools.update(pool for (pool,) in await _POOLS_DUE_TO.rows(uow.driver, {"owners": limited}))
    locks = [(Pool, pools), *_by_table(row for need in needs for row in need.locks)]
    await uow.load_all(locks)

    # A statement of its own, so that it sees what those who held the locks before us have written.
    reads = [row for need in needs for row in need.reads]
    values = {
        "pools": pools,
        "claimants": claimants,
        "holds": [id for kind, id in reads if kind is Hold and id],
    }
    clock_and_due, accounts, *appeared = await uow.load_all(
        _by_table(reads + [(IdempotencyRecord, need.key.id) for need in needs if need.key]),
        (_CLOCK_AND_DUE, values),
        (_ACCOUNTS, values),
        *uow.recheck_missing_rows(locks),
        lock=False,
    )
    if any(appeared):  # such as the contract of a purchase: the first statement saw the time before its wait
        raise StaleRead
    uow.now = clock_and_due[0][0]
    due = [Hold.from_row(row, 1) for row in clock_and_due if row[1]]
    uow.adopt([*due, *map(Account.from_row, accounts)], looked_for=[(Account, name) for name in claimants])
    for hold in due:
        entries.expire(uow, hold)


def _by_table(rows: Iterable[Row]) -> list[tuple[type[Record], set[str]]]:
    ids: dict[type[Record], set[str]] = defaultdict(set)
    for kind, id in rows:
        if id:
            ids[kind].add(id)
    return sorted(ids.items(), key=lambda item: item[0].table.name)

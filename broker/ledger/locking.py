"""Loads and locks what a group of decisions needs, with one statement for each table.

The order is the same in every transaction, so none can deadlock: pools, then the flows' tables by name,
then accounts, each in id order. Holds need no lock of their own, since their pool's covers them.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import select

from broker.auth import Principal
from broker.db import Book, Now, Prepared, Record, among
from broker.idempotency import Key, Receipt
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
    key: Key | None = None


_clock = select(Now().label("now")).subquery()
_IS_DUE = among(Hold.c.pool, "pools") & (Hold.c.expires_at <= Now())
_CLOCK_AND_DUE = Prepared(select(_clock.c.now, Hold.table).outerjoin_from(_clock, Hold.table, _IS_DUE))
_POOLS_DUE_TO = (
    select(Hold.c.pool).where(among(Hold.c.owner, "owners"), Hold.c.expires_at <= Now()).distinct()
)


async def lock(book: Book, needs: Sequence[Needs]) -> None:
    """Prepare the book, read the clock after the wait for the pools, and expire what is due in them."""
    pools = {pool for need in needs for pool in need.pools}
    claimants = [need.claimant for need in needs if need.claimant]
    if limited := {who.name for who in claimants if who.limits}:
        # An expired hold must not count against its owner's limit, whichever pool it is in.
        pools.update(await book.connection.scalars(_POOLS_DUE_TO, {"owners": limited}))
    await book.load(Pool, pools)
    for kind, ids in _by_table(row for need in needs for row in need.locks):
        await book.load(kind, ids)
    reads = [row for need in needs for row in need.reads]
    for kind, ids in _by_table(reads + [(Receipt, need.key.id) for need in needs if need.key]):
        await book.load(kind, ids, lock=False)

    rows = await _CLOCK_AND_DUE.rows(book.driver, {"pools": pools})
    book.now = rows[0][0]
    due = [Hold.from_row(row, 1) for row in rows if row[1]]
    book.adopt(due)
    holds = [hold for kind, id in reads if kind is Hold and id and (hold := book.find(Hold, id))]
    await book.load(Account, {who.name for who in claimants} | {hold.owner for hold in holds + due})
    for hold in due:
        entries.expire(book, hold)


def _by_table(rows: Iterable[Row]) -> list[tuple[type[Record], set[str]]]:
    ids: dict[type[Record], set[str]] = defaultdict(set)
    for kind, id in rows:
        if id:
            ids[kind].add(id)
    return sorted(ids.items(), key=lambda item: item[0].table.name)

"""Recomputes the ledger's figures from its holds, and reports every difference."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from broker.domain.amounts import NOTHING, Amounts
from broker.ledger.model import Account, Hold, HoldState, Pool
from broker.ledger.queries import summed_amounts

_IS_LIVE = Hold.c.state.in_([HoldState.HELD, HoldState.SOLD])


@dataclass
class _Total:
    used: Amounts = NOTHING
    sold: Amounts = NOTHING
    open_holds: int = 0


async def audit(connection: AsyncConnection) -> list[str]:
    by_pool: dict[str, _Total] = defaultdict(_Total)
    by_owner: dict[str, _Total] = defaultdict(_Total)
    group = (Hold.c.pool, Hold.c.owner, Hold.c.state)
    live = select(*group, func.count(), *summed_amounts()).where(_IS_LIVE).group_by(*group)
    for pool_id, owner, state, count, *sums in await connection.execute(live):
        amounts = Amounts._make(map(int, sums))
        for total in (by_pool[pool_id], by_owner[owner]):
            total.used = total.used.plus(amounts)
            total.sold = total.sold.plus(amounts if state == HoldState.SOLD else NOTHING)
            total.open_holds += count if state == HoldState.HELD else 0

    faults = []
    for pool in map(Pool.from_row, await connection.execute(select(Pool.table))):
        total = by_pool[pool.id]
        if _Total(pool.used, pool.sold, pool.open_holds) != total:
            faults.append(
                f"Pool {pool.id} counts {pool.used} in use, {pool.sold} sold, {pool.open_holds} holds; "
                f"its holds add up to {total.used}, {total.sold} and {total.open_holds}."
            )
        if (excess := total.used.minus(pool.capacity)) != pool.overhang:
            faults.append(f"Pool {pool.id} is oversold by {excess}, and shrinking explains {pool.overhang}.")
    accounts = {row.id: Account.from_row(row) for row in await connection.execute(select(Account.table))}
    for owner in sorted(accounts.keys() | by_owner.keys()):
        account, total = accounts.get(owner, Account(id=owner)), by_owner[owner]
        if (account.used, account.open_holds) != (total.used, total.open_holds):
            faults.append(f"The account of {owner} counts {account.used}; its holds add up to {total.used}.")
    undecided = select(Hold.c.id).where(Hold.c.ended_at.is_(None) != _IS_LIVE)
    return faults + [f"Hold {id} is both live and ended." for id in await connection.scalars(undecided)]

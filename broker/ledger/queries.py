"""Sums over the ledger."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import func, select

from broker.db import in_array
from broker.domain.amounts import ZERO, Amounts
from broker.ledger.model import Account, Hold
from broker.runtime.context import Context


async def held_by(ctx: Context, owner_id: str, pools: Collection[str]) -> dict[str, Amounts]:
    """Return what one owner has held or bought in each of these pools."""
    query = (
        select(Hold.pool, Hold.amounts, func.count())
        .where(Hold.owner_id == owner_id, Hold.ended_at.is_(None), in_array(Hold.pool, pools))
        .group_by(Hold.pool, Hold.amounts)
    )
    held: dict[str, Amounts] = defaultdict(lambda: ZERO)
    for pool, amounts, count in await ctx.db.rows(query):
        held[pool] = held[pool].plus(amounts.times(count))
    return dict(held)


async def accounts(ctx: Context, owner_ids: Collection[str]) -> dict[str, Account]:
    """Return what each of these owners has held and bought, as its limits count it."""
    found = await ctx.db.all(select(Account).where(in_array(Account.id, owner_ids)))
    return {id: Account(id=id) for id in owner_ids} | {account.id: account for account in found}

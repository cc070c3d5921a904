"""Takes the ledger's locks in a plain transaction, for changes that need I/O between their steps.

Every transaction locks in the same order, so none can deadlock: pools, then other tables by name, then
accounts, and the rows of each table by id. `group_commit.loading` does the same for commands.
"""

from sqlalchemy import select

from broker.db import Transaction, in_array
from broker.ledger import holds
from broker.ledger.command import Needs, ids_by_model
from broker.ledger.model import Account, Hold, Pool


async def lock(tx: Transaction, *needs: Needs) -> None:
    """Load and lock the rows, read the clock after the wait, and expire the pools' overdue holds."""
    pools = {pool for need in needs for pool in need.pools}
    await tx.load(Pool, pools)
    for model, ids in ids_by_model(row for need in needs for row in need.locks).items():
        await tx.load(model, ids)
    await tx.read_clock()

    reads = ids_by_model(row for need in needs for row in need.reads)
    for model, ids in reads.items():
        await tx.load(model, ids, lock=False)
    query = select(Hold).where(in_array(Hold.pool, pools), Hold.expires_at <= tx.now)
    overdue = list(await tx.session.scalars(query))
    loaded = [*overdue, *(hold for id in reads.get(Hold, ()) if (hold := tx.find(Hold, id)))]
    owners = {need.owner.id for need in needs if need.owner}
    await tx.load(Account, owners | {hold.owner_id for hold in loaded})
    for hold in overdue:
        holds.expire(tx, hold)

"""The currencies that candidates are priced in, so that an admin can see which rates are needed."""

from collections import Counter

from sqlalchemy import func, select

from broker.candidates.model import PeerFlavor
from broker.flavors.service import Flavor
from broker.runtime.context import Context


async def in_use(ctx: Context) -> Counter[str]:
    """How many candidates are priced in each."""
    own = select(Flavor.c.currency, func.count()).group_by(Flavor.c.currency)
    peers = (
        select(PeerFlavor.c.currency, func.count()).where(PeerFlavor.c.listed).group_by(PeerFlavor.c.currency)
    )
    counts: Counter[str] = Counter()
    for currency, count in await ctx.db.rows(own.union_all(peers)):
        if currency:
            counts[currency] += count
    return counts

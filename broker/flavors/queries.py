"""Reads this broker's own flavors."""

from typing import NamedTuple

from sqlalchemy import func, select

from broker.base.errors import NotFound
from broker.base.names import LOCAL, digest, quoted
from broker.db import paging
from broker.db.paging import Page, PageRequest
from broker.flavors.model import Flavor, pool_id
from broker.ledger import Pool
from broker.runtime.context import Context

_FLAVORS_WITH_POOLS = select(Flavor, Pool).join(Pool, Pool.id == Flavor.id)


class FlavorWithPool(NamedTuple):
    """A flavor with its pool, which says how much of it is free."""

    flavor: Flavor
    pool: Pool

    @property
    def is_paused(self) -> bool:
        """Whether it would be for sale, but for the state of its Node. See `node_states`."""
        return self.flavor.offer.for_sale and not self.pool.selling


async def get(ctx: Context, name: str) -> FlavorWithPool:
    for flavor, pool in await ctx.db.rows(_FLAVORS_WITH_POOLS.where(Flavor.id == pool_id(name))):
        return FlavorWithPool(flavor, pool)
    raise not_found_error(name)


async def page(ctx: Context, request: PageRequest) -> Page[FlavorWithPool]:
    after = paging.read_cursor(request.cursor, [str])[0] if request.cursor else ""
    # The bound is given for both tables, or a merge join reads the pools from their beginning.
    query = _FLAVORS_WITH_POOLS.where(Flavor.id > after, Pool.id > after).order_by(Flavor.id)
    found = [
        FlavorWithPool(flavor, pool) for flavor, pool in await ctx.db.rows(query.limit(request.limit + 1))
    ]
    if len(found) <= request.limit:
        return Page(found)
    return Page(found[:-1], cursor_after(found[-2]))


def cursor_after(stock: FlavorWithPool) -> str:
    return paging.make_cursor([stock.flavor.id])


async def names_by_source(ctx: Context, prefix: str) -> dict[str, str]:
    """Return the names of the flavors that mirror Kubernetes objects of one kind."""
    query = select(Flavor.source, Flavor.name).where(Flavor.source.startswith(prefix, autoescape=True))
    return {row.source: row.name for row in await ctx.db.rows(query)}


async def catalogue_version(ctx: Context) -> str:
    """Return a value that changes whenever any flavor changes, or what is free of it."""
    query = select(func.sum(Pool.version), func.max(Pool.capacity_changed_at)).where(Pool.seller_id == LOCAL)
    (row,) = await ctx.db.rows(query)
    return digest(*map(str, row))


def not_found_error(name: str) -> NotFound:
    return NotFound(f"There is no flavor named {quoted(name)}.")

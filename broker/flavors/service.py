"""This broker's own flavors. Each has a pool in the ledger, which outlives it."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from sqlalchemy import Select, func, select

from broker import events, ledger
from broker.base.errors import Conflict, NotFound
from broker.base.names import LOCAL, candidate_id, digest, quoted
from broker.db import UnitOfWork, of_peer, paging
from broker.db.paging import Page, PageRequest
from broker.domain.amounts import NOTHING
from broker.domain.money import Rates
from broker.domain.offers import Offer
from broker.domain.principal import Principal
from broker.flavors import rates
from broker.flavors.listing import Listing, index_costs, searchable
from broker.ledger import Needs, Pool
from broker.runtime.context import Context

Change = Literal["created", "updated", "unchanged"]
DECLARED = "declared"


class Flavor(Listing, table="flavors"):
    source: str
    """Who keeps it current: `declared` over REST, or the Kubernetes object that it mirrors."""


index_costs(Flavor)


class Stock(NamedTuple):
    flavor: Flavor
    pool: Pool


def pool_id(name: str) -> str:
    return candidate_id(LOCAL, name)


async def put(
    ctx: Context, who: Principal, offers: Mapping[str, Offer], source: str = DECLARED
) -> dict[str, Change]:
    """Create or replace flavors, all or none. One that is unchanged is not written."""

    async def work(uow: UnitOfWork) -> dict[str, Change]:
        current = await rates.pinned(ctx, uow)
        await _lock(uow, list(offers))
        return {name: _put(uow, who, name, offer, source, current) for name, offer in offers.items()}

    return await ctx.db.transact(work)


def _put(uow: UnitOfWork, who: Principal, name: str, offer: Offer, source: str, current: Rates) -> Change:
    id = pool_id(name)
    before = uow.find(Flavor, id)
    if before and (before.offer, before.source) == (offer, source):
        return "unchanged"
    if before and uow.get(Pool, id).open_holds:
        _require_same_thing(name, before.offer, offer)
    pool = ledger.set_capacity(uow, id, offer.capacity, selling=offer.for_sale)
    columns = searchable(offer, current)
    uow.put(Flavor(id=id, peer=LOCAL, name=name, offer=offer, source=source, updated_at=uow.now, **columns))
    change: Change = "updated" if before else "created"
    events.record(
        uow, who, f"flavor.{change}", name, f"Offers {offer.capacity}{_warning(pool)}", candidate=id
    )
    return change


def _require_same_thing(name: str, before: Offer, after: Offer) -> None:
    """A hold is purchased as the flavor is by then, so it must not turn into something else."""
    for field in ("type", "architecture", "gpu_model"):
        old, new = getattr(before, field), getattr(after, field)
        if old and new and old != new:
            raise Conflict(
                f"{name} is held as {quoted(old)}, so it cannot become {quoted(new)}. "
                "Wait for its holds to end, or use another name."
            )


async def withdraw(ctx: Context, who: Principal, name: str) -> Stock:
    """Stop selling a flavor for good. Its contracts stand, flagged, until they end."""

    async def work(uow: UnitOfWork) -> Stock:
        await _lock(uow, [name])
        flavor = uow.find(Flavor, pool_id(name))
        if flavor is None:
            raise missing(name)
        uow.delete(flavor)
        pool = ledger.set_capacity(uow, flavor.id, NOTHING, selling=False)
        events.record(uow, who, "flavor.withdrawn", name, f"Withdrawn{_warning(pool)}", candidate=flavor.id)
        return Stock(flavor, pool)

    return await ctx.db.transact(work)


async def get(ctx: Context, name: str) -> Stock:
    for stock in await _read(ctx, _stock().where(Flavor.c.id == pool_id(name))):
        return stock
    raise missing(name)


async def page(ctx: Context, window: PageRequest) -> Page[Stock]:
    after = paging.read_cursor(window.cursor, [str])[0] if window.cursor else ""
    # The bound is given for both tables, or a merge join reads the pools from their beginning.
    query = _stock().where(Flavor.c.id > after, Pool.c.id > after).order_by(Flavor.c.id)
    found = await _read(ctx, query.limit(window.limit + 1))
    if len(found) <= window.limit:
        return Page(found)
    return Page(found[:-1], cursor_after(found[-2]))


def cursor_after(stock: Stock) -> str:
    return paging.make_cursor([stock.flavor.id])


async def names_by_source(ctx: Context, prefix: str) -> dict[str, str]:
    """The flavors that mirror Kubernetes objects of one kind."""
    query = select(Flavor.c.source, Flavor.c.name).where(Flavor.c.source.startswith(prefix, autoescape=True))
    return {row.source: row.name for row in await ctx.db.rows(query)}


async def edition(ctx: Context) -> str:
    """Changes whenever any flavor or any of its figures does."""
    own = of_peer(Pool.c.id, LOCAL)
    (row,) = await ctx.db.rows(select(func.sum(Pool.c.version), func.max(Pool.c.restocked_at)).where(own))
    return digest(*map(str, row))


def missing(name: str) -> NotFound:
    return NotFound(f"There is no flavor named {quoted(name)}.")


async def _lock(uow: UnitOfWork, names: Sequence[str]) -> None:
    ids = [pool_id(name) for name in names]
    await ledger.lock(uow, [Needs(pools=ids, locks=[(Flavor, id) for id in ids])])


def _warning(pool: Pool) -> str:
    if not any(pool.overhang):
        return ""
    return (
        f". That is short of what is in use by {pool.overhang}: selling stops and its contracts are flagged"
    )


def _stock() -> Select[Any]:
    return select(Flavor.table, Pool.table).join_from(Flavor.table, Pool.table)


async def _read(ctx: Context, query: Select[Any]) -> list[Stock]:
    return [
        Stock(Flavor.from_row(row), Pool.from_row(row, len(Flavor.c))) for row in await ctx.db.rows(query)
    ]

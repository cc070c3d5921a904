"""Finding candidates in the database. No peer is called here."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from sqlalchemy import Select, null, select

from broker import paging, rates, slices
from broker.amounts import NOTHING, Amounts
from broker.candidates import cheapest, ranking
from broker.candidates.model import Candidate, PeerFlavor, Summary, listing_kind, missing
from broker.candidates.solver_links import LINKS, Solvers, solvers_in
from broker.context import Context
from broker.db import Now, Prepared, among
from broker.flavors.catalogue import Flavor
from broker.flavors.listing import Listing
from broker.ledger import Pool
from broker.paging import Page, Window
from broker.peers.registry import Outcome, Peer
from broker.schema import Model
from broker.selectors import Selector
from broker.slices import Shortfall

MAX_MISSES = 5


def _details(kind: type[Listing], *peers: ranking.Expression) -> Select[*tuple[Any, ...]]:
    columns = [*peers, *(kind.c[name] for name in Summary._fields), *Pool.c]
    return select(*columns).join_from(kind.table, Pool.table).where(among(kind.c.id, "ids"))


_BY_IDS = {
    Flavor: Prepared(_details(Flavor, Now(), null())),
    PeerFlavor: Prepared(
        _details(PeerFlavor, Peer.c.seen_at, Peer.c.outcome)
        .join(Peer.table, Peer.c.id == PeerFlavor.c.peer)
        .where(PeerFlavor.c.listed)
    ),
}
_POOL_START = 2 + len(Summary._fields)
_NO_SOLVERS = Solvers()


class Miss(Model):
    """A candidate that nearly matches."""

    candidate: str
    lacks: list[Shortfall]

    def __str__(self) -> str:
        return f"{self.candidate} ({'; '.join(map(str, self.lacks))})"


async def get(ctx: Context, id: str, asked: Amounts = NOTHING) -> Candidate:
    for candidate in await get_many(ctx, [id], asked):
        return candidate
    raise missing(id)


async def get_many(ctx: Context, ids: Sequence[str], asked: Amounts = NOTHING) -> list[Candidate]:
    """Those that still exist, in the order given, each priced for the asked slice."""
    if not ids:
        return []
    queries = [LINKS, *(_BY_IDS[kind] for kind in set(map(listing_kind, ids)))]
    links, *tables = await ctx.db.fetch_all([(query, {"ids": ids}) for query in queries])
    current, solvers, found = await rates.current(ctx), solvers_in(links), {}
    for row in chain(*tables):
        listing, pool = Summary._make(row[2:_POOL_START]), Pool.from_row(row, _POOL_START)
        wanted = slices.cut(listing.offer, asked, free := pool.free)
        cost = slices.cost_of(listing.offer, wanted, current)
        seen_at, stale = row[0] or listing.updated_at, row[1] not in (None, Outcome.OK)
        found[pool.id] = Candidate(
            listing, pool, free, seen_at, stale, wanted, cost, *solvers.get(pool.id, _NO_SOLVERS)
        )
    return [found[id] for id in ids if id in found]


async def rank(
    ctx: Context, selector: Selector, window: Window, *, only_available: bool = True, only_fresh: bool = False
) -> Page[str]:
    """The ids of the matching candidates, best first."""
    values = ranking.parameters(selector)
    if window.cursor:
        after = paging.read_cursor(window.cursor, [int, float, str])
        values |= zip(("after_preference", "after_score", "after_id"), after, strict=True)
    shape = _shape(selector, values, window.limit + 1)._replace(
        only_available=only_available, only_fresh=only_fresh
    )
    rows: Sequence[Sequence[Any]]
    if selector.sort == "cost" and not selector.prefer:
        rows = [(0, *key) for key in await cheapest.find(ctx, shape, values)]
    else:
        rows = await ctx.db.rows(ranking.matches(shape), values)
    following = paging.make_cursor(rows[-2]) if len(rows) > window.limit else None
    return Page([row[2] for row in rows[: window.limit]], following)


async def page(
    ctx: Context, selector: Selector, window: Window, *, only_available: bool = True
) -> Page[Candidate]:
    ranked = await rank(ctx, selector, window, only_available=only_available)
    return Page(await get_many(ctx, ranked.items, selector.slice), ranked.next)


async def could_ever_match(ctx: Context, selector: Selector) -> bool:
    """Whether waiting can help: some candidate that is for sale would match if nothing of it were taken."""
    values = ranking.parameters(selector)
    shape = _shape(selector, values, 1)._replace(when_empty=True)
    return bool(await ctx.db.rows(ranking.matches(shape), values))


async def nearest_misses(ctx: Context, selector: Selector) -> list[Miss]:
    values = ranking.parameters(selector)
    shape = _shape(selector, values, MAX_MISSES)._replace(only_fresh=True)
    ids = [row.id for row in await ctx.db.rows(ranking.misses(shape), values)]
    current, misses = await rates.current(ctx), []
    for candidate in await get_many(ctx, ids, selector.slice):
        listing, pool = candidate.listing, candidate.pool
        if pool.is_open:
            lacks = selector.lacks(listing.offer, candidate.free, listing.peer, current)
        else:
            lacks = [Shortfall(constraint="forSale", asked="true", found="false")]
        if candidate.stale:
            lacks.append(Shortfall(constraint="peer", asked="an answer", found=f"none from {listing.peer}"))
        if lacks:
            misses.append(Miss(candidate=candidate.id, lacks=lacks))
    return misses


def _shape(selector: Selector, values: dict[str, Any], limit: int) -> ranking.Shape:
    return ranking.Shape(frozenset(values), selector.type, selector.sort, True, False, limit)

"""Finding candidates in the database. No peer is called here."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from sqlalchemy import Select, select

from broker.base.schema import Model
from broker.candidates import cheapest, details, ranking
from broker.candidates.model import Candidate, PeerFlavor, listing_kind, missing
from broker.db import Prepared, among, paging
from broker.db.paging import Page, PageRequest
from broker.domain.amounts import NOTHING, Amounts
from broker.domain.selectors import Selector
from broker.domain.slices import Shortfall
from broker.flavors import rates
from broker.flavors.listing import Listing
from broker.flavors.service import Flavor
from broker.ledger import Pool
from broker.peers.service import Peer
from broker.runtime.context import Context

MAX_MISSES = 5


def _by_ids(kind: type[Listing]) -> Select[*tuple[Any, ...]]:
    return select(*details.columns(kind)).join_from(kind.table, Pool.table).where(among(kind.c.id, "ids"))


_BY_IDS = {
    Flavor: Prepared(_by_ids(Flavor)),
    PeerFlavor: Prepared(
        _by_ids(PeerFlavor).join(Peer.table, Peer.c.id == PeerFlavor.c.peer).where(PeerFlavor.c.listed)
    ),
}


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
    tables = await ctx.db.fetch_all([(_BY_IDS[kind], {"ids": ids}) for kind in set(map(listing_kind, ids))])
    found = {row[0]: row for row in chain(*tables)}
    return await details.candidates(ctx, [found[id] for id in ids if id in found], asked)


async def rank(
    ctx: Context,
    selector: Selector,
    window: PageRequest,
    *,
    only_available: bool = True,
    only_fresh: bool = False,
) -> Page[str]:
    """The ids of the matching candidates, best first."""
    ranked = await _ranked(ctx, selector, window, only_available=only_available, only_fresh=only_fresh)
    return Page([row[2] for row in ranked.items], ranked.next)


async def page(
    ctx: Context, selector: Selector, window: PageRequest, *, only_available: bool = True
) -> Page[Candidate]:
    ranked = await _ranked(ctx, selector, window, only_available=only_available, with_details=True)
    if _is_by_cost(selector):
        found = await details.candidates(ctx, [row[3] for row in ranked.items], selector.slice)
    else:
        found = await get_many(ctx, [row[2] for row in ranked.items], selector.slice)
    return Page(found, ranked.next)


async def _ranked(ctx: Context, selector: Selector, window: PageRequest, **how: bool) -> Page[Sequence[Any]]:
    """Rows of (preference, score, id). The cheapest come with their details, if those are asked for."""
    values = ranking.parameters(selector)
    if window.cursor:
        after = paging.read_cursor(window.cursor, [int, float, str])
        values |= zip(("after_preference", "after_score", "after_id"), after, strict=True)
    shape = _shape(selector, values, window.limit + 1, **how)
    rows: list[Sequence[Any]]
    if _is_by_cost(selector):
        rows = [(0, row[0], row[1], row[3:]) for row in await cheapest.find(ctx, shape, values)]
    else:
        rows = list(await ctx.db.rows(ranking.matches(shape), values))
    following = paging.make_cursor(rows[-2][:3]) if len(rows) > window.limit else None
    return Page(rows[: window.limit], following)


def _is_by_cost(selector: Selector) -> bool:
    return selector.sort == "cost" and not selector.prefer


async def could_ever_match(ctx: Context, selector: Selector) -> bool:
    """Whether waiting can help: some candidate that is for sale would match if nothing of it were taken."""
    values = ranking.parameters(selector)
    shape = _shape(selector, values, 1, when_empty=True)
    return bool(await ctx.db.rows(ranking.matches(shape), values))


async def nearest_misses(ctx: Context, selector: Selector) -> list[Miss]:
    values = ranking.parameters(selector)
    shape = _shape(selector, values, MAX_MISSES, only_fresh=True)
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


def _shape(selector: Selector, values: dict[str, Any], limit: int, **how: bool) -> ranking.Shape:
    return ranking.Shape(frozenset(values), selector.type, selector.sort, limit, **how)

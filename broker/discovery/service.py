"""Running, refreshing and ending discoveries."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from sqlalchemy import func, select

from broker import events, ledger
from broker.base.errors import LimitExceeded, NotFound
from broker.base.names import new_id, quoted
from broker.candidates import refresh, solver_links
from broker.candidates import service as candidate_service
from broker.candidates.model import Candidate
from broker.candidates.refresh import PeerAnswer
from broker.db import Now, Prepared, UnitOfWork, idempotency, paging
from broker.db.idempotency import DuplicateRequest, IdempotencyKey
from broker.db.paging import Page, PageRequest
from broker.discovery.model import Discovery, DiscoveryRequest
from broker.domain.principal import SYSTEM, Principal
from broker.domain.selectors import Selector
from broker.peers import service as peer_service
from broker.runtime.background import BackgroundTasks
from broker.runtime.context import Context

MAX_SUBSCRIPTIONS = 1000

_DUE = Prepared(
    select(Discovery.table).where(Discovery.c.due_at <= Now()).order_by(Discovery.c.due_at).limit(500)
)


async def discover(
    ctx: Context,
    who: Principal,
    request: DiscoveryRequest,
    key: IdempotencyKey | None = None,
    *,
    id: str | None = None,
    origin: str | None = None,
) -> Discovery:
    """Ask, rank and store. Given the `id` of an earlier discovery, this takes its place."""
    found = await _survey(ctx, request, await _ask(ctx, request))

    async def work(uow: UnitOfWork) -> Discovery:
        before = await uow.lock(Discovery, id) if id else None
        await idempotency.check(uow, key)
        if request.subscribe and not (before and before.due_at):
            await _check_subscriptions(uow, who)
        discovery = Discovery(
            id=id or new_id("dis"),
            owner=who.name,
            origin=origin,
            request=request,
            created_at=before.created_at if before else uow.now,
            updated_at=uow.now,
            due_at=_next_refresh(ctx, uow, request),
            **found,
        )
        idempotency.keep(uow, key, discovery.id)
        return await _save(uow, who, before, discovery)

    try:
        return await ctx.db.transact(work)
    except DuplicateRequest as first:
        return await get(ctx, who, first.result)


async def get(ctx: Context, who: Principal, id: str) -> Discovery:
    return _own(who, id, await ctx.db.find(Discovery, id))


async def candidates_of(ctx: Context, discovery: Discovery) -> list[Candidate]:
    """The list in its order, with today's figures. A withdrawn flavor is left out."""
    return await candidate_service.get_many(ctx, discovery.candidates, discovery.request.selector.slice)


async def service_schema(ctx: Context, discovery: Discovery) -> dict[str, Any] | None:
    """The configuration schema of the best listed service that is available."""
    offers = (
        candidate.listing.offer for candidate in await candidates_of(ctx, discovery) if candidate.available
    )
    return next((offer.service.configuration_schema for offer in offers if offer.service), None)


async def owned_by(ctx: Context, owner: str) -> list[Discovery]:
    """Oldest first."""
    query = paging.matching(Discovery, owner=owner).order_by(Discovery.c.created_at, Discovery.c.id)
    return await ctx.db.records(Discovery, query)


async def with_origin(ctx: Context) -> list[Discovery]:
    return await ctx.db.records(Discovery, select(Discovery.table).where(Discovery.c.origin.is_not(None)))


async def page(ctx: Context, who: Principal, window: PageRequest) -> Page[Discovery]:
    return await paging.read(ctx.db, Discovery, paging.matching(Discovery, owner=who.only_owner), window)


async def delete(ctx: Context, who: Principal, id: str) -> Discovery:
    """Forget it, and end its subscription. Reservations made from it stand."""

    async def work(uow: UnitOfWork) -> Discovery:
        discovery = _own(who, id, await uow.lock(Discovery, id))
        await solver_links.note_interest(uow, id, "", [])
        uow.delete(discovery)
        events.record(uow, who, "discovery.deleted", id, "Deleted", owner=discovery.owner)
        return discovery

    return await ctx.db.transact(work)


async def refresh_subscriptions(ctx: Context) -> None:
    if discoveries := [Discovery.from_row(row) for row in await ctx.db.fetch(_DUE, {})]:
        ctx.singleton(BackgroundTasks).start("subscriptions", partial(refresh_all, ctx, discoveries))


async def refresh_all(ctx: Context, discoveries: list[Discovery]) -> None:
    """Bring these up to date with one round of calls."""
    asking = [discovery.request for discovery in discoveries if discovery.request.timeout_seconds]
    peers = [
        peer for peer in await peer_service.everyone(ctx) if any(_concerns(one, peer.id) for one in asking)
    ]
    # Capped, so that one patient subscription and one silent peer cannot hold up all the others.
    seconds = min(max((one.timeout_seconds for one in asking), default=0), ctx.settings.peer_timeout_seconds)
    answers = await refresh.refresh(ctx, peers, seconds)
    for discovery in discoveries:
        relevant = [answer for answer in answers if _concerns(discovery.request, answer.name)]
        found = await _survey(ctx, discovery.request, relevant)
        await ctx.db.transact(partial(_update, ctx, discovery.id, found))


async def rank_again(ctx: Context, discovery: Discovery) -> None:
    """Bring it up to date with the figures at hand. No peer is called."""
    found = await _survey(ctx, discovery.request, discovery.peers)
    await ctx.db.transact(partial(_update, ctx, discovery.id, found))


async def has_room(ctx: Context, selector: Selector) -> bool:
    """Whether a claim on a discovery of this would find room, by the figures at hand. Nothing is written."""
    is_whole = selector.type == "K8Slice" and not any(selector.slice)
    window = PageRequest(DiscoveryRequest().max_candidates if is_whole else 1)
    ranked = await candidate_service.rank(ctx, selector, window, only_fresh=True)
    if not is_whole:
        return bool(ranked.items)
    return any(
        not any(c.slice.minus(c.pool.free)) for c in await candidate_service.get_many(ctx, ranked.items)
    )


async def _update(ctx: Context, id: str, found: dict[str, Any], uow: UnitOfWork) -> None:
    if before := await uow.lock(Discovery, id):
        after = replace(before, **found, updated_at=uow.now, due_at=_next_refresh(ctx, uow, before.request))
        await _save(uow, SYSTEM, before, after)


async def _ask(ctx: Context, request: DiscoveryRequest) -> list[PeerAnswer]:
    if not request.timeout_seconds:
        return []
    peers = [peer for peer in await peer_service.everyone(ctx) if _concerns(request, peer.id)]
    return await refresh.refresh(ctx, peers, request.timeout_seconds)


def _concerns(request: DiscoveryRequest, peer: str) -> bool:
    return request.selector.peer is None or request.selector.peer.casefold() == peer


async def _survey(ctx: Context, request: DiscoveryRequest, answers: list[PeerAnswer]) -> dict[str, Any]:
    await ledger.expire_due(ctx)
    ranked = await candidate_service.rank(
        ctx, request.selector, PageRequest(request.max_candidates), only_fresh=True
    )
    misses = [] if ranked.next else await candidate_service.nearest_misses(ctx, request.selector)
    return {"candidates": ranked.items, "has_more": bool(ranked.next), "peers": answers, "misses": misses}


async def _save(uow: UnitOfWork, who: Principal, before: Discovery | None, after: Discovery) -> Discovery:
    """A run that finds what the last one found is no event."""
    if before and (before.request, before.candidates, before.message) == (
        after.request,
        after.candidates,
        after.message,
    ):
        return uow.put(after)
    if solver_id := after.request.solver_id:
        await solver_links.note_interest(uow, after.id, solver_id, after.candidates)
    type = "discovery.changed" if before else "discovery.created"
    events.record(uow, who, type, after.id, after.message, owner=after.owner)
    return uow.put(after)


async def _check_subscriptions(uow: UnitOfWork, who: Principal) -> None:
    live = select(func.count()).where(Discovery.c.owner == who.name, Discovery.c.due_at.is_not(None))
    if (await uow.connection.execute(live)).scalar_one() >= MAX_SUBSCRIPTIONS:
        raise LimitExceeded(f"You have {MAX_SUBSCRIPTIONS:,} subscribed discoveries. Delete one first.")


def _next_refresh(ctx: Context, uow: UnitOfWork, request: DiscoveryRequest) -> datetime | None:
    return uow.now + timedelta(seconds=ctx.settings.refresh_seconds) if request.subscribe else None


def _own(who: Principal, id: str, discovery: Discovery | None) -> Discovery:
    if discovery is None or not who.sees(discovery.owner):
        raise NotFound(f"There is no discovery {quoted(id)}.")
    return discovery

"""Asks peers what they offer, all at once and under one deadline, and records how each answered."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from sqlalchemy import select

from broker import events
from broker.base.names import candidate_id, peer_of
from broker.base.schema import Model
from broker.candidates import cache
from broker.candidates.model import PeerFlavor
from broker.db import Now, UnitOfWork
from broker.domain.money import Rates
from broker.domain.principal import SYSTEM
from broker.flavors import rates
from broker.peers import client
from broker.peers import service as peer_service
from broker.peers.adverts import Advert
from broker.peers.service import Outcome, Peer
from broker.peers.transport import PeerFailure, Unanswered
from broker.runtime.background import BackgroundTasks
from broker.runtime.context import Context

MAX_FLAVORS = 200_000
BACKGROUND_SECONDS = 120
_SMALL_PAGE = 50
_FAIR_SECONDS = 0.25


class PeerAnswer(Model):
    name: str
    outcome: Outcome
    detail: str


@dataclass
class _Visit:
    """One reading of one peer's catalogue."""

    peer: Peer
    seconds: float
    unsaved: list[Advert] = field(default_factory=list)
    seen: set[str] = field(default_factory=set)
    skipped: list[str] = field(default_factory=list)
    learned: dict[str, Any] = field(default_factory=dict)
    is_whole: bool = False
    is_unchanged: bool = False
    failure: PeerFailure | None = None
    overlapped: bool = False

    @property
    def ran_out(self) -> bool:
        return self.failure is not None and self.failure.outcome == Outcome.TIMEOUT

    @property
    def is_cut_short(self) -> bool:
        """It was answering, and has more than the time allowed for."""
        return self.ran_out and bool(self.seen)

    @property
    def was_rushed(self) -> bool:
        """The deadline was one that a healthy peer could miss, so missing it says nothing of its health."""
        usual = (self.peer.latency_ms or 0) / 1000
        return self.ran_out and not self.seen and self.seconds < max(_FAIR_SECONDS, min(2 * usual, 1))

    def answer(self) -> PeerAnswer:
        if self.ran_out:
            detail = f"no answer within {self.seconds:g} s"
            if self.seen:
                detail = f"only {len(self.seen)} flavors within {self.seconds:g} s; the rest are cached"
            return PeerAnswer(name=self.peer.id, outcome=Outcome.TIMEOUT, detail=detail)
        if self.failure:
            return PeerAnswer(name=self.peer.id, outcome=self.failure.outcome, detail=self.failure.detail)
        detail = f"{len(self.seen)} flavor{'' if len(self.seen) == 1 else 's'}"
        if self.skipped:
            detail += f"; skipped {len(self.skipped)}: {', '.join(self.skipped[:3])}"
        if self.is_unchanged:
            detail = self.peer.detail
        outcome = Outcome.INVALID if self.skipped and not self.seen else Outcome.OK
        return PeerAnswer(name=self.peer.id, outcome=outcome, detail=detail)


async def refresh(ctx: Context, peers: Sequence[Peer], seconds: float) -> list[PeerAnswer]:
    """A peer that fails keeps its cached candidates, which count as stale until it answers again."""
    visits = [_Visit(peer, seconds) for peer in peers]
    deadline = time.monotonic() + seconds
    await asyncio.gather(*(_read(ctx, visit, deadline) for visit in visits))
    if visits:
        await _save(ctx, visits, final=True)
    for visit in visits:
        if visit.is_cut_short:
            _read_in_background(ctx, visit.peer)
    return [visit.answer() for visit in visits]


def _read_in_background(ctx: Context, peer: Peer) -> None:
    ctx.singleton(BackgroundTasks).start(
        f"check {peer.id}", partial(refresh, ctx, [peer], BACKGROUND_SECONDS)
    )


async def check_idle_peers(ctx: Context) -> None:
    """Keeps health and candidates current for the peers that no discovery has asked lately."""
    for row in await ctx.db.rows(select(Now(), Peer.table)):
        peer = Peer.from_row(row, 1)
        if row[0] - (peer.checked_at or peer.created_at) > timedelta(seconds=ctx.settings.peer_check_seconds):
            _read_in_background(ctx, peer)


async def _read(ctx: Context, visit: _Visit, deadline: float) -> None:
    cursor = None
    try:
        while not visit.is_whole:
            started = time.monotonic()
            page = await client.flavors(ctx, visit.peer, cursor, deadline - started)
            visit.learned.setdefault("latency_ms", round((time.monotonic() - started) * 1000, 1))
            if page is None:
                visit.is_unchanged = True
                return
            visit.learned.setdefault("etag", page.etag)
            visit.learned["extended"] = page.extended
            if page.adverts:
                visit.learned["node_id"] = page.adverts[0].provider
            visit.unsaved += page.adverts
            visit.seen.update(candidate_id(visit.peer.id, advert.name) for advert in page.adverts)
            visit.skipped += page.skipped
            if len(visit.seen) + len(visit.skipped) > MAX_FLAVORS:
                raise Unanswered(Outcome.INVALID, f"it lists more than {MAX_FLAVORS:,} flavors")
            cursor, visit.is_whole = page.next, page.next is None
            # Large pages are saved as they come, to bound memory. Small ones share one transaction.
            if len(visit.unsaved) > _SMALL_PAGE:
                await _save(ctx, [visit], final=False)
    except PeerFailure as failure:
        visit.failure = failure


async def _save(ctx: Context, visits: Sequence[_Visit], *, final: bool) -> None:
    async def work(uow: UnitOfWork) -> list[tuple[_Visit, Peer, Peer]]:
        current = await rates.pinned(ctx, uow)
        await uow.load(Peer, [visit.peer.id for visit in visits])
        # A peer that was removed or moved meanwhile gets nothing from its old address.
        known = [(v, p) for v in visits if (p := uow.find(Peer, v.peer.id)) and p.url == v.peer.url]
        whole = {visit.peer.id: visit for visit, _ in known if final and visit.is_whole}
        listed = await cache.listed_ids(uow, whole) if whole else []
        gone = [id for id in listed if id not in whole[peer_of(id)].seen]
        await cache.lock(uow, gone + [candidate_id(p.id, a.name) for v, p in known for a in v.unsaved])
        saved = []
        for visit, before in known:
            peer = _update(
                uow, before, visit.unsaved, [id for id in gone if peer_of(id) == before.id], current
            )
            # With the first of its candidates, or a claim on one would take it for a FLUIDOS node.
            nature = {name: visit.learned[name] for name in ("extended", "node_id") if name in visit.learned}
            if any(getattr(peer, name) != value for name, value in nature.items()):
                peer = uow.put(replace(peer, **nature))
            if final and not visit.was_rushed:
                peer = _conclude(uow, visit, peer, overlapped=before.revision != visit.peer.revision)
            saved.append((visit, before, peer))
        return saved

    for visit, before, peer in await ctx.db.transact(work):
        visit.overlapped |= before.revision != visit.peer.revision
        visit.peer, visit.unsaved = peer, []


def _update(uow: UnitOfWork, peer: Peer, adverts: list[Advert], gone: list[str], current: Rates) -> Peer:
    changes = cache.update(uow, peer.id, adverts, gone, current)
    if not changes:
        return peer
    summary = ", ".join(f"{count} {change}" for change, count in sorted(changes.items()))
    events.record(uow, SYSTEM, "peer.refreshed", peer.id, f"Its flavors: {summary}")
    return uow.put(replace(peer, revision=peer.revision + 1, etag=None))


def _conclude(uow: UnitOfWork, visit: _Visit, peer: Peer, *, overlapped: bool) -> Peer:
    answer = visit.answer()
    if visit.is_cut_short:  # it is alive, so its candidates count
        return uow.put(replace(peer, outcome=Outcome.OK, detail=answer.detail, checked_at=uow.now, etag=None))
    if answer.outcome != peer.outcome:
        change = "peer.answered" if answer.outcome == Outcome.OK else "peer.failed"
        events.record(uow, SYSTEM, change, peer.id, f"{answer.outcome}: {answer.detail}")
    fields: dict[str, Any] = {"outcome": answer.outcome, "detail": answer.detail, "checked_at": uow.now}
    if answer.outcome == Outcome.OK:
        fields |= visit.learned | {"seen_at": uow.now}
    # The ETag vouches for the rows only if they all came from this one reading.
    if answer.outcome != Outcome.OK or (visit.is_whole and (overlapped or visit.overlapped)):
        fields["etag"] = None
    return uow.put(replace(peer, **fields))


class _Recheck:
    """Lets the claims that doubt one figure at the same time share one call."""

    def __init__(self) -> None:
        self.turn = asyncio.Lock()
        self.started = 0.0
        self.failure: PeerFailure | None = None


def _rechecks(_: Context) -> WeakValueDictionary[str, _Recheck]:
    return WeakValueDictionary()


async def recheck(ctx: Context, id: str) -> PeerFailure | None:
    """Get one candidate's figures from its seller, newer than this call. Returns why not, if not."""
    asked_at = time.monotonic()
    shared = ctx.singleton(_rechecks).setdefault(id, _Recheck())
    async with shared.turn:
        if shared.started < asked_at:
            started = time.monotonic()
            shared.failure = await _recheck(ctx, id)
            shared.started = started
        return shared.failure


async def _recheck(ctx: Context, id: str) -> PeerFailure | None:
    peer, flavor = await ctx.db.find(Peer, peer_of(id)), await ctx.db.find(PeerFlavor, id)
    if peer is None or flavor is None:
        return None
    if not peer.extended:
        (answer,) = await refresh(ctx, [peer], ctx.settings.peer_timeout_seconds)
        return None if answer.outcome == Outcome.OK else PeerFailure(answer.outcome, answer.detail)
    try:
        advert = await client.flavor(ctx, peer, flavor.name)
    except PeerFailure as failure:
        return failure
    adverts = [advert._replace(name=flavor.name)] if advert else []

    async def work(uow: UnitOfWork) -> None:
        current = await rates.pinned(ctx, uow)
        if (locked := await uow.lock(Peer, peer.id)) and locked.url == peer.url:
            await cache.lock(uow, [id])
            _update(uow, locked, adverts, [] if adverts else [id], current)

    await ctx.db.transact(work)
    return None


async def test(ctx: Context, name: str) -> Peer:
    """Ask one peer now, and return it with its health."""
    await refresh(ctx, [await peer_service.get(ctx, name)], ctx.settings.peer_timeout_seconds)
    return await peer_service.get(ctx, name)

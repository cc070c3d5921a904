"""A bundle claims several candidates, all or none. Each item is a reservation of its own.

The local claims share one transaction. Sellers are asked afterwards, so "none" may mean giving back what
some of them have granted: `_follow_items` does that, here or later in the sweep.
"""

import asyncio
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial, reduce
from typing import Any

from sqlalchemy import select

from broker import ledger
from broker.base.errors import BrokerError, Conflict, NotSupported
from broker.base.names import new_id
from broker.candidates.model import listing_kind
from broker.db import UnitOfWork, among, idempotency, paging
from broker.db.idempotency import IdempotencyKey
from broker.domain.amounts import NOTHING, Amounts
from broker.domain.money import Rates
from broker.domain.principal import SYSTEM, Principal
from broker.domain.slices import exceeds_max_cost, unavailable
from broker.ledger import Needs
from broker.peers.service import Peer
from broker.reservation import renewal, transitions
from broker.reservation.claim import Claim
from broker.reservation.model import IS_LIVE_BUNDLE, Intent, Phase, Reservation, move
from broker.reservation.remote import outbox
from broker.reservation.schemas import Item, RenewRequest, seal
from broker.runtime.background import BackgroundTasks
from broker.runtime.context import Context

Action = Callable[[UnitOfWork, Reservation, list[Reservation]], object]


class _Moved(Exception):
    """An item has another hold or contract than when it was read."""


def place(uow: UnitOfWork, claim: Claim, draft: Reservation, items: Sequence[Item]) -> Reservation:
    """Claim every item here. If one is refused, the exception undoes the others."""
    placed = []
    for position, item in enumerate(items):
        part = replace(
            draft,
            id=new_id("res"),
            bundle=draft.id,
            origin=None,
            buy=False,
            asked=item.resources or NOTHING,
            sealed_configuration=seal(claim.ctx, item.configuration),
        )
        try:
            placed.append(part := claim.place(uow, part, [item.candidate]))
            if part.is_remote and not uow.get(Peer, part.peer).extended:
                raise NotSupported(f"{part.peer} is a FLUIDOS node, which cannot give back what it has sold.")
        except BrokerError as refusal:
            raise type(refusal)(
                f"items[{position}]: {refusal.detail}", **refusal.facts, item=position
            ) from None
    if excess := exceeds_max_cost(_cost(placed), draft.max_cost_per_hour):
        raise unavailable("The bundle", excess)
    bundle = replace(draft, items=tuple(part.id for part in placed))
    resources = reduce(Amounts.plus, (part.resources for part in placed))
    why = f"Claiming {', '.join(part.candidate for part in placed)}"
    return move(uow, claim.who, bundle, Phase.PENDING, why, resources=resources, cost_per_hour=_cost(placed))


async def start(ctx: Context, bundle: Reservation) -> Reservation:
    """Make the first calls for a bundle that was just placed."""
    items = await items_of(ctx, [bundle])
    await asyncio.gather(*(outbox.run_pending_calls(ctx, item) for item in items if item.attempts == 1))
    return await drive(ctx, bundle)


async def purchase(ctx: Context, bundle: Reservation, key: IdempotencyKey | None) -> Reservation:
    def act(uow: UnitOfWork, current: Reservation, _: list[Reservation]) -> None:
        if current.phase != Phase.FAILED:  # why it failed is the better answer
            transitions.require_not_ended(current)
        uow.put(replace(current, buy=True))

    return await drive(ctx, bundle, act, key)


async def renew(
    ctx: Context,
    who: Principal,
    bundle: Reservation,
    request: RenewRequest,
    rates: Rates,
    key: IdempotencyKey | None,
) -> Reservation:
    def act(uow: UnitOfWork, current: Reservation, items: list[Reservation]) -> None:
        transitions.require_not_ended(current)
        if current.phase == Phase.PENDING:
            raise Conflict(f"The bundle is {current.phase}, so there is nothing to renew.")
        uow.put(replace(current, hold_seconds=request.hold_seconds or current.hold_seconds))
        for item in items:
            if not item.has_ended:
                renewal.renew(ctx, uow, who, item, request, rates)

    return await drive(ctx, bundle, act, key)


async def release(ctx: Context, who: Principal, bundle: Reservation) -> Reservation:
    def act(uow: UnitOfWork, current: Reservation, items: list[Reservation]) -> None:
        if not current.has_ended:
            _end(ctx, uow, who, current, items, Phase.RELEASED, f"Released by {who.name}")

    return await drive(ctx, bundle, act)


async def drive(
    ctx: Context, bundle: Reservation, act: Action | None = None, key: IdempotencyKey | None = None
) -> Reservation:
    """Do `act`, then bring the bundle and its items into step, calling sellers until nothing is owed."""
    while True:
        seen = await items_of(ctx, [bundle])
        try:
            bundle, owed = await ledger.commit(
                ctx, partial(_step, ctx, bundle.id, seen, act, key), _needs(bundle, seen, key)
            )
        except _Moved:
            continue
        if not owed and (bundle.phase != Phase.PENDING or not await _outwait_calls(ctx, bundle, seen)):
            return bundle
        await asyncio.gather(*(outbox.run_pending_calls(ctx, item) for item in owed))
        act = key = None


async def _outwait_calls(ctx: Context, bundle: Reservation, seen: list[Reservation]) -> bool:
    """The sweep may be the one that is calling a seller. True once there is news of that."""
    deadline = time.monotonic() + ctx.settings.peer_timeout_seconds
    while any(item.is_calling for item in await items_of(ctx, [bundle])) and time.monotonic() < deadline:
        await asyncio.sleep(0.05)
    return await items_of(ctx, [bundle]) != seen


async def items_of(ctx: Context, reservations: Iterable[Reservation]) -> list[Reservation]:
    """The items of those that are bundles, in order, with one query."""
    ids = [id for reservation in reservations for id in reservation.items or ()]
    query = paging.matching(Reservation).where(among(Reservation.c.id, ids))
    found = {item.id: item for item in await ctx.db.records(Reservation, query)} if ids else {}
    return [found[id] for id in ids if id in found]


_item = Reservation.table.alias("item")
_BEHIND = select(Reservation.table).where(
    IS_LIVE_BUNDLE,
    select(_item.c.id)
    .where(_item.c.bundle == Reservation.c.id, _item.c.updated_at >= Reservation.c.updated_at)
    .exists(),
)


async def sweep(ctx: Context) -> None:
    """Catch up the bundles that have an item which changed after they last did."""
    for bundle in await ctx.db.records(Reservation, _BEHIND):
        ctx.singleton(BackgroundTasks).start(bundle.id, partial(drive, ctx, bundle))


def _needs(bundle: Reservation, items: list[Reservation], key: IdempotencyKey | None) -> Needs:
    each = [item.needs() for item in items]
    listings = [(listing_kind(item.candidate), item.candidate) for item in items]
    locks = [(Reservation, bundle.id), *(row for needs in each for row in needs.locks)]
    reads = [*listings, *(row for needs in each for row in needs.reads)]
    return Needs([item.candidate for item in items], locks, reads, key=key)


def _step(
    ctx: Context,
    id: str,
    seen: list[Reservation],
    act: Action | None,
    key: IdempotencyKey | None,
    uow: UnitOfWork,
) -> tuple[Reservation, list[Reservation]]:
    """Returns the bundle, and the items for which this step has made a call due."""

    def items() -> list[Reservation]:
        return [uow.get(Reservation, item.id) for item in seen]

    before = items()
    if any((a.hold, a.contract) != (b.hold, b.contract) for a, b in zip(before, seen, strict=True)):
        raise _Moved
    idempotency.keep(uow, key, id)
    for item in before:
        transitions.expire_if_due(ctx, uow, item)
    if act:
        act(uow, uow.get(Reservation, id), items())
    if not (bundle := uow.get(Reservation, id)).has_ended:
        bundle = _follow_items(ctx, uow, bundle, items())
    return bundle, [
        new for old, new in zip(before, items(), strict=True) if new.intent not in (None, old.intent)
    ]


def _follow_items(
    ctx: Context, uow: UnitOfWork, bundle: Reservation, items: list[Reservation]
) -> Reservation:
    ended = [item for item in items if item.has_ended]
    # Once all is purchased, the contracts stand on their own: one that ends does not take the others along.
    if ended and (bundle.phase != Phase.PURCHASED or len(ended) == len(items)):
        refusal = BrokerError.from_problem(ended[0].problem) if ended[0].problem else None
        why = f"items[{items.index(ended[0])}]: {refusal.detail if refusal else ended[0].phase}"
        problem = refusal and type(refusal)(why, **refusal.facts)
        phase = ended[0].phase
        return _end(ctx, uow, SYSTEM, bundle, items, phase, why, problem)
    live = [item for item in items if not item.has_ended]
    if excess := exceeds_max_cost(
        _cost(live), None if bundle.phase == Phase.PURCHASED else bundle.max_cost_per_hour
    ):
        return _fail(ctx, uow, bundle, items, unavailable("The bundle", excess))
    if bundle.buy and all(item.phase == Phase.HELD for item in live):
        try:
            with uow.savepoint():
                live = [_buy(ctx, uow, item) for item in live]
        except BrokerError as refusal:
            return _fail(ctx, uow, bundle, items, refusal)

    phases = {item.phase for item in live}
    phase = phases.pop() if len(phases) == 1 else Phase.PENDING
    ends = [item.expires_at for item in live if item.expires_at]
    summary: dict[str, Any] = {
        "expires_at": min(ends, default=None),
        "cost_per_hour": _cost(live),
        "problem": next((item.problem for item in live if item.problem), None),
    }
    if phase == bundle.phase:
        return uow.put(replace(bundle, updated_at=uow.now, **summary))
    return move(uow, SYSTEM, bundle, phase, f"Its {len(items)} items are {phase}", **summary)


def _buy(ctx: Context, uow: UnitOfWork, item: Reservation) -> Reservation:
    item = replace(item, buy=True)
    if item.is_remote:
        return transitions.await_seller(ctx, uow, item.claimant, item, Intent.PURCHASE)
    return transitions.purchase(ctx, uow, item.claimant, item)


def _fail(
    ctx: Context, uow: UnitOfWork, bundle: Reservation, items: list[Reservation], refusal: BrokerError
) -> Reservation:
    return _end(ctx, uow, SYSTEM, bundle, items, Phase.FAILED, refusal.detail, refusal)


def _end(
    ctx: Context,
    uow: UnitOfWork,
    who: Principal,
    bundle: Reservation,
    items: list[Reservation],
    phase: Phase,
    why: str,
    problem: BrokerError | None = None,
) -> Reservation:
    for item in items:
        if not item.has_ended:
            tell_seller = item.is_remote and item.intent != Intent.CHOOSE
            transitions.end(
                ctx, uow, who, item, Phase.RELEASED, f"Its bundle is {phase}", tell_seller=tell_seller
            )
    return move(uow, who, bundle, phase, why, problem=problem and problem.as_problem())


def _cost(items: Sequence[Reservation]) -> Decimal | None:
    costs = [item.cost_per_hour for item in items if item.cost_per_hour is not None]
    return sum(costs, Decimal(0)) if len(costs) == len(items) else None

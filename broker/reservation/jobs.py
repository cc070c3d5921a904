"""Acts on reservations' deadlines: expires them, renews them, and repeats calls that had no answer."""

from dataclasses import replace
from functools import partial

from sqlalchemy import select

from broker.base.errors import BrokerError, NotSupported
from broker.db import Now, Prepared, UnitOfWork
from broker.domain.money import Rates
from broker.domain.principal import SYSTEM
from broker.flavors import rates
from broker.peers.service import Peer
from broker.reservation import bundles, renewal, transitions
from broker.reservation.model import Phase, Reservation
from broker.reservation.remote import outbox
from broker.reservation.schemas import RenewRequest
from broker.runtime.background import BackgroundTasks, all_of
from broker.runtime.context import Context

BATCH = 250
_DUE = Prepared(
    select(Reservation.table).where(Reservation.c.due_at <= Now()).order_by(Reservation.c.due_at).limit(BATCH)
)


async def sweep(ctx: Context) -> None:
    await bundles.sweep(ctx)
    while due := [Reservation.from_row(row) for row in await ctx.db.fetch(_DUE, {})]:
        current_rates = await rates.current(ctx)
        await all_of(_advance(ctx, reservation, current_rates) for reservation in due)
        if len(due) < BATCH:
            return


async def _advance(ctx: Context, seen: Reservation, current_rates: Rates) -> None:
    has_turn = False

    def decide(uow: UnitOfWork, reservation: Reservation) -> Reservation:
        nonlocal has_turn
        has_turn = False
        if reservation.due_at is None or reservation.due_at > uow.now:
            return reservation  # another process was here first
        if reservation.intent:
            turn_ends = transitions.turn_ends(ctx, uow)
            reservation = uow.put(replace(reservation, attempts=reservation.attempts + 1, due_at=turn_ends))
        else:
            reservation = transitions.expire_if_due(ctx, uow, reservation)
            if reservation.phase == Phase.PURCHASED:
                reservation = _auto_renew(ctx, uow, reservation, current_rates)
        has_turn = reservation.intent is not None
        return reservation

    reservation = await transitions.change(ctx, seen, decide, also=(Peer, seen.peer))
    if has_turn:
        ctx.singleton(BackgroundTasks).start(
            f"{reservation.id} turn {reservation.due_at}", partial(outbox.run_pending_calls, ctx, reservation)
        )


def _auto_renew(ctx: Context, uow: UnitOfWork, reservation: Reservation, current_rates: Rates) -> Reservation:
    peer = uow.find(Peer, reservation.peer)
    try:
        if peer and not peer.extended:
            raise NotSupported(f"{peer.id} is a FLUIDOS node, which cannot renew.")
        return renewal.renew(ctx, uow, SYSTEM, reservation, RenewRequest(), current_rates)
    except BrokerError as refusal:
        return transitions.not_renewed(ctx, uow, reservation, refusal)

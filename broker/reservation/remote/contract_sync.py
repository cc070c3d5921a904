"""Learns what sellers have done to our contracts: revoked them, or flagged them."""

from dataclasses import replace
from functools import partial

from sqlalchemy import select

from broker.base.names import printable
from broker.contracts import lifecycle
from broker.contracts.model import Contract, EndReason
from broker.db import UnitOfWork, among, of_peer
from broker.domain.money import Rates, cost_per_hour, is_more_expensive
from broker.domain.principal import SYSTEM
from broker.flavors import rates
from broker.peers import client
from broker.peers.service import Peer
from broker.peers.transport import PeerFailure
from broker.peers.wire import ContractStatus
from broker.reservation import transitions
from broker.reservation.model import Intent, Phase, Reservation
from broker.runtime.background import BackgroundTasks, all_of
from broker.runtime.context import Context

MAX_PAGES = 1000
_OVERCHARGED = "Its seller renewed it above the agreed price"


def adopt(
    ctx: Context, uow: UnitOfWork, reservation: Reservation, standing: ContractStatus, current_rates: Rates
) -> Reservation:
    """The seller is the authority on whether a contract stands."""
    if reservation.phase != Phase.PURCHASED:
        return reservation
    if standing.phase != "Active":
        if reservation.intent == Intent.RENEW and standing.expiration_time != reservation.expires_at:
            reservation = adopt_terms(ctx, uow, reservation, standing, current_rates)
        expired = standing.end_reason == EndReason.EXPIRED
        why = f"The seller {reservation.peer} has {'let it expire' if expired else 'revoked it'}"
        return transitions.end(
            ctx, uow, SYSTEM, reservation, Phase.EXPIRED if expired else Phase.RELEASED, why
        )
    flag = standing.flag and f"Its seller says: {printable(standing.flag)}"
    contract = uow.get(Contract, reservation.contract or "")
    if (flag and not is_overcharged(contract)) or (contract.flag or "").startswith("Its seller says"):
        lifecycle.flag(uow, SYSTEM, contract, flag)
    return reservation


def adopt_terms(
    ctx: Context, uow: UnitOfWork, reservation: Reservation, standing: ContractStatus, current_rates: Rates
) -> Reservation:
    """The end and the price of a renewal that the seller has granted.

    A price above the agreed one is recorded too, since it is what the seller will bill. But it must not
    become the ceiling of the next renewal unnoticed.
    """
    before, cost = (
        uow.get(Contract, reservation.contract or ""),
        cost_per_hour(standing.price, current_rates),
    )
    renewed = lifecycle.extend(
        uow, ctx.settings, SYSTEM, before, standing.expiration_time, standing.price, cost
    )
    ceiling = reservation.renewal.max_price if reservation.renewal else None
    agreed = ceiling or before.price
    has_changed = (renewed.expires_at, renewed.price) != (before.expires_at, before.price)
    if has_changed and is_more_expensive(renewed.price, agreed, current_rates):
        why = (
            f"{_OVERCHARGED}: at {renewed.price or 'an unknown price'}, not {agreed or 'an unknown price'}. "
            "It does not renew itself. Release it, or renew it with a maxCostPerHour that covers that."
        )
        renewed, reservation = (
            lifecycle.flag(uow, SYSTEM, renewed, why),
            replace(reservation, auto_renew=False),
        )
    elif has_changed and ceiling and is_overcharged(renewed):
        renewed = lifecycle.flag(uow, SYSTEM, renewed, None)
    return transitions.follow(ctx, uow, SYSTEM, reservation, renewed, f"Renewed by {reservation.peer}")


def is_overcharged(contract: Contract) -> bool:
    return (contract.flag or "").startswith(_OVERCHARGED)


async def watch_sellers(ctx: Context) -> None:
    bought = select(Contract.c.id).where(
        Contract.c.ended_at.is_(None), of_peer(Contract.c.candidate, Peer.c.id)
    )
    for peer in await ctx.db.records(Peer, select(Peer.table).where(Peer.c.extended, bought.exists())):
        ctx.singleton(BackgroundTasks).start(f"contracts of {peer.id}", partial(_catch_up, ctx, peer))


async def _catch_up(ctx: Context, peer: Peer) -> None:
    cursor = mark = None
    try:
        for _ in range(MAX_PAGES):
            page = await client.changed_contracts(ctx, peer, cursor)
            await _adopt_all(ctx, peer, page.items)
            cursor, mark = page.next, mark or page.mark
            if cursor is None:
                break
    except PeerFailure:
        return  # the peer's health is the catalogue's to report

    async def remember(uow: UnitOfWork) -> None:
        if current := await uow.lock(Peer, peer.id):
            uow.put(replace(current, contracts_mark=mark))

    await ctx.db.transact(remember)


async def _adopt_all(ctx: Context, peer: Peer, standings: list[ContractStatus]) -> None:
    by_id = {standing.contract_id: standing for standing in standings}
    query = (
        select(Contract.c.seller_contract, Contract.c.flag, Reservation.table)
        .join_from(Contract.table, Reservation.table)
        .where(
            among(Contract.c.seller_contract, by_id),
            Contract.c.ended_at.is_(None),
            of_peer(Contract.c.candidate, peer.id),
        )
    )
    news = [
        (Reservation.from_row(row, 2), standing)
        for row in (await ctx.db.rows(query) if by_id else ())
        if (standing := by_id[row[0]]).phase != "Active" or standing.flag or row[1]
    ]
    current_rates = await rates.current(ctx)
    await all_of(
        transitions.change(
            ctx, reservation, partial(adopt, ctx, standing=standing, current_rates=current_rates)
        )
        for reservation, standing in news
    )

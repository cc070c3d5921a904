"""Applies what a seller reports about our contracts: that it has renewed, flagged or ended them."""

import asyncio
from dataclasses import dataclass

from sqlalchemy import select

from broker.base.names import printable
from broker.contracts import lifecycle
from broker.contracts.model import ConditionCode, Contract, EndReason
from broker.db import Transaction, in_array
from broker.domain.money import Quote, Rates, is_more_expensive
from broker.domain.principal import SYSTEM
from broker.flavors import rates
from broker.peers.model import Capability, Peer
from broker.peers.rear_sellers import seller_for
from broker.peers.transport import PeerFailure
from broker.peers.wire import ContractStatus
from broker.reservation import change
from broker.reservation.change import SingleReservationCommand
from broker.reservation.model import Intent, Phase, Reservation
from broker.reservation.state_machine import StateMachine
from broker.runtime.context import Context

MAX_PAGES = 1000


def apply_status(machine: StateMachine, status: ContractStatus, current_rates: Rates) -> None:
    """The seller is the authority on whether a contract is active."""
    reservation = machine.reservation
    if reservation.phase != Phase.PURCHASED:
        return
    if status.phase == "Active":
        message = status.flag and f"Its seller says: {printable(status.flag)}"
        lifecycle.set_condition(
            machine.uow, SYSTEM, machine.contract, ConditionCode.FLAGGED_BY_SELLER, message
        )
        return
    if reservation.intent == Intent.RENEW and status.expiration_time != reservation.expires_at:
        apply_renewal(machine, status, current_rates)
    if status.end_reason == EndReason.EXPIRED:
        machine.end(Phase.EXPIRED, f"The seller {reservation.peer} has let it expire")
    else:
        machine.end(Phase.RELEASED, f"The seller {reservation.peer} has revoked it")


def apply_renewal(machine: StateMachine, status: ContractStatus, current_rates: Rates) -> None:
    """Record the end and the price of a renewal that the seller has granted.

    A price above the agreed one is recorded too, since the seller will bill it. But it must not become the
    bound of the next renewal unnoticed, so the contract gets a condition and stops renewing itself.
    """
    uow, reservation, contract = machine.uow, machine.reservation, machine.contract
    max_price = reservation.renewal.max_price if reservation.renewal else None
    agreed, last_term = max_price or contract.price, contract.term
    quote = Quote.of(status.price, current_rates)
    lifecycle.record_renewal(uow, machine.ctx.settings, SYSTEM, contract, status.expiration_time, quote)

    has_new_term = contract.term is not last_term
    if has_new_term and is_more_expensive(status.price, agreed, current_rates):
        message = (
            f"Its seller renewed it above the agreed price: at {status.price or 'an unknown price'}, "
            f"not {agreed or 'an unknown price'}. "
            "It does not renew itself. Release it, or renew it with a maxCostPerHour that covers that."
        )
        lifecycle.set_condition(uow, SYSTEM, contract, ConditionCode.OVERCHARGED, message)
        reservation.auto_renew = False
    elif has_new_term and max_price:
        lifecycle.set_condition(uow, SYSTEM, contract, ConditionCode.OVERCHARGED, None)
    machine.mark_purchased(f"Renewed by {reservation.peer}")


@dataclass
class ApplyStatus(SingleReservationCommand):
    status: ContractStatus
    rates: Rates

    def transition(self, machine: StateMachine) -> None:
        apply_status(machine, self.status, self.rates)


async def sync_with_seller(ctx: Context, name: str) -> None:
    """Fetch and apply the changes since the peer's bookmark, and then move the bookmark."""
    peer = await ctx.db.find(Peer, name)
    if peer is None or not peer.can(Capability.CONTRACT_CHANGES):
        return
    seller = seller_for(ctx, peer)
    cursor = mark = None
    try:
        for _ in range(MAX_PAGES):
            page = await seller.changed_contracts(peer.contracts_mark, cursor)
            if page.items:
                await _apply_all(ctx, peer, {status.contract_id: status for status in page.items})
            cursor, mark = page.next, mark or page.mark
            if cursor is None:
                break
    except PeerFailure:
        return  # the refresh of its flavors reports the peer's health

    async def store_mark(tx: Transaction) -> None:
        if current := await tx.lock(Peer, name):
            current.contracts_mark = mark

    await ctx.db.transact(store_mark)


async def _apply_all(ctx: Context, peer: Peer, statuses: dict[str, ContractStatus]) -> None:
    query = (
        select(Reservation.id, Contract.seller_contract, Contract.recorded_conditions)
        .join(Reservation.signed_contract)
        .where(in_array(Contract.seller_contract, statuses))
        .where(Contract.seller_id == peer.seller_id, Contract.ended_at.is_(None))
    )
    changed = {
        id: status
        for id, contract, conditions in await ctx.db.rows(query)
        if (status := statuses[contract]).phase != "Active" or status.flag or conditions
    }
    if changed:
        current_rates = await rates.current(ctx)
        reservations = await ctx.db.all(select(Reservation).where(in_array(Reservation.id, changed)))
        commands = [
            ApplyStatus(ctx, SYSTEM, snapshot, changed[snapshot.id], current_rates)
            for snapshot in reservations
        ]
        await asyncio.gather(*map(change.commit, commands))

"""The claim: take the best candidate that can be had, in one transaction with its reservation and event."""

import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from broker import ledger
from broker.base.errors import (
    BrokerError,
    CandidateUnavailable,
    InvalidRequest,
    LimitExceeded,
    NotFound,
    NotSupported,
    PeerUnreachable,
)
from broker.base.names import LOCAL, new_id, peer_of
from broker.candidates import refresh, solver_links
from broker.candidates.model import PeerFlavor, listing_kind, missing
from broker.db import UnitOfWork, replace
from broker.domain import slices
from broker.domain.amounts import Amounts
from broker.domain.money import Rates, cost_per_hour
from broker.domain.principal import Principal
from broker.flavors import rates
from broker.flavors.listing import Listing
from broker.ledger import Needs, Pool
from broker.peers.service import Peer
from broker.peers.transport import PeerFailure
from broker.reservation import transitions
from broker.reservation.model import Intent, Reservation
from broker.runtime.context import Context


class _Doubt(Exception):
    """These candidates look too full or too dear, but only by a peer's cached word."""

    def __init__(self, candidates: list[str]) -> None:
        self.candidates = candidates


@dataclass
class Claim:
    """One attempt to place a reservation on the best of some candidates."""

    ctx: Context
    who: Principal
    rates: Rates
    rechecked: dict[str, PeerFailure | None] = field(default_factory=dict)

    def place(self, uow: UnitOfWork, reservation: Reservation, choices: Sequence[str]) -> Reservation:
        doubted: list[str] = []
        refusals: list[BrokerError] = []
        for candidate in choices:
            try:
                with uow.savepoint():
                    placed = self._claim(uow, reservation, candidate)
                    if doubted:  # a better one may be free after all
                        raise _Doubt([])
                    return placed
            except _Doubt as doubt:
                doubted += doubt.candidates
                if not doubt.candidates:
                    break
            except BrokerError as refusal:
                refusals.append(refusal)
        if doubted:
            raise _Doubt(doubted)
        raise _none_left(reservation.discovery, refusals) if reservation.discovery else refusals[0]

    def _claim(self, uow: UnitOfWork, reservation: Reservation, candidate: str) -> Reservation:
        ctx, who = self.ctx, self.who
        listing = uow.find(listing_kind(candidate), candidate)
        if listing is None:
            raise missing(candidate)
        pool = uow.get(Pool, candidate)
        amounts = slices.cut(listing.offer, reservation.asked, pool.free)
        price = slices.price_of(listing.offer, amounts)
        cost = cost_per_hour(price, self.rates)

        self._check_input(reservation, listing)
        if isinstance(listing, PeerFlavor):
            self._check_peer(uow, reservation, pool, listing, amounts)
        if exceeds_max_cost := slices.exceeds_max_cost(cost, reservation.max_cost_per_hour):
            if isinstance(listing, PeerFlavor) and candidate not in self.rechecked:
                raise _Doubt([candidate])
            raise slices.unavailable(candidate, exceeds_max_cost)
        hold = ledger.hold(uow, new_id("hold"), candidate, who, amounts, until=None, asked=reservation.asked)

        if reservation.solver_id:
            solver_links.note_claim(uow, hold, reservation.solver_id)
        granted: dict[str, Any] = {"resources": amounts, "price": price, "cost_per_hour": cost}
        reservation = replace(reservation, candidate=candidate, flavor=listing.name, hold=hold.id, **granted)
        if isinstance(listing, PeerFlavor):
            return transitions.await_seller(
                ctx, uow, who, replace(reservation, limits=who.limits), Intent.RESERVE
            )
        if reservation.buy:
            return transitions.purchase(ctx, uow, who, reservation)
        seconds = min(reservation.hold_seconds, ctx.settings.max_hold_seconds)
        return transitions.hold_until(uow, who, reservation, uow.now + timedelta(seconds=seconds))

    def _check_input(self, reservation: Reservation, listing: Listing) -> None:
        service = listing.offer.service
        if service is None and reservation.sealed_configuration:
            raise InvalidRequest.at("configuration", f"is for a Service, and {listing.id} is a K8Slice")
        if service and reservation.asked not in (Amounts(), slices.ONE_INSTANCE):
            raise InvalidRequest.at(
                "resources", f"{listing.id} is a Service, and a claim is one instance of it"
            )
        # A peer checks against its own schema. Running a stranger's patterns here could stall every claim.
        if service and listing.peer == LOCAL:
            service.check(service_input(self.ctx, reservation) or {})

    def _check_peer(
        self, uow: UnitOfWork, reservation: Reservation, pool: Pool, listing: Listing, amounts: Amounts
    ) -> None:
        peer = uow.get(Peer, listing.peer)
        if {peer.id, pool.id, attempt(pool.id, amounts)} & set(reservation.tried or ()):
            raise CandidateUnavailable(
                f"The seller of {pool.id} has refused this already.", candidate=pool.id
            )
        if not peer.extended and listing.offer.service:
            raise NotSupported(
                f"{peer.id} sells services only against Liqo credentials, which this broker has none of."
            )
        if not peer.extended and pool.open_holds:
            raise CandidateUnavailable(
                f"{pool.id} is held already, and its seller cannot keep two holds on one flavor apart. "
                "Try again once that one is purchased or released.",
                candidate=pool.id,
            )
        if not any(amounts.minus(pool.free)):
            return
        left_by_us = pool.capacity.minus(pool.used)
        wanted = slices.cut(listing.offer, reservation.asked, left_by_us)
        if any(wanted.minus(left_by_us)) and not any(wanted.minus(pool.capacity)):
            return  # our own claims explain the shortfall, and the ledger will say so
        if pool.id not in self.rechecked:
            raise _Doubt([pool.id])
        if failure := self.rechecked[pool.id]:
            raise unreachable(peer.id, failure)


async def commit(
    ctx: Context,
    who: Principal,
    choices: Sequence[str],
    decide: Callable[[UnitOfWork, Claim], Reservation],
    also: Needs,
) -> Reservation:
    """Commit a decision that places a claim, first asking any seller whose cached figure would refuse it."""
    claim = Claim(ctx, who, await rates.current(ctx))
    reads = [(listing_kind(id), id) for id in choices]
    peers = [(Peer, peer) for peer in set(map(peer_of, choices)) if peer != LOCAL]
    needs = Needs([*choices, *also.pools], also.locks, [*reads, *peers, *also.reads], who, also.key)
    while True:
        try:
            return await ledger.commit(ctx, lambda uow: decide(uow, claim), needs)
        except _Doubt as doubt:
            failures = await asyncio.gather(*(refresh.recheck(ctx, id) for id in doubt.candidates))
            claim.rechecked.update(zip(doubt.candidates, failures, strict=True))


def attempt(candidate: str, amounts: Amounts) -> str:
    """One slice of one candidate, as an entry of `Reservation.tried`."""
    return f"{candidate} {amounts}"


def service_input(ctx: Context, reservation: Reservation) -> dict[str, Any] | None:
    sealed = reservation.sealed_configuration
    return json.loads(ctx.vault.open(sealed)) if sealed else None


def unreachable(peer: str, failure: PeerFailure) -> PeerUnreachable:
    return PeerUnreachable(f"No usable answer from the seller {peer}: {failure.detail}.", peer=peer)


def _none_left(discovery: str, refusals: list[BrokerError]) -> BrokerError:
    """Explain by the best candidate that still exists."""
    reasons = [refusal for refusal in refusals if not isinstance(refusal, NotFound)]
    if not reasons:
        return CandidateUnavailable(f"The discovery {discovery} lists no candidate now. Run a new one.")
    if isinstance(reasons[0], InvalidRequest | LimitExceeded) or len(reasons) == 1:
        return reasons[0]
    detail = f"None of the {len(reasons)} candidates of {discovery} can be had. The best: {reasons[0].detail}"
    return CandidateUnavailable(detail, **reasons[0].facts)

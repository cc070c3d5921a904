"""What each intent asks of the seller, and what its answer does to the reservation."""

from collections.abc import Awaitable, Callable
from datetime import timedelta

from broker import ledger
from broker.base.errors import BrokerError, CandidateUnavailable, HoldExpired, NotFound, PeerUnreachable
from broker.candidates import refresh
from broker.contracts.model import Contract
from broker.db import UnitOfWork, replace
from broker.discovery.model import Discovery
from broker.domain import slices
from broker.domain.money import Rates, cost_per_hour
from broker.domain.principal import SYSTEM
from broker.ledger import Hold, Pool
from broker.ledger.locking import Row
from broker.peers import client, wire
from broker.peers.client import PeerServerError, Refused
from broker.peers.service import Peer
from broker.peers.transport import NotReached, PeerFailure
from broker.reservation import claim, transitions
from broker.reservation.claim import Claim
from broker.reservation.model import Intent, Phase, Reservation, move
from broker.reservation.remote import contract_sync
from broker.reservation.transitions import Decision
from broker.runtime.context import Context

MAX_SLICES_TRIED = 3
"""A seller may refuse a slice that was cut from old figures, and grant one cut from new ones."""


class ConcurrentUpdate(Exception):
    """Another process or the user has moved the reservation on, and it is theirs to pursue."""

    def __init__(self, current: Reservation) -> None:
        self.current = current


class Turn:
    """One intent of one reservation. Each step makes its call, and then commits the outcome."""

    def __init__(self, ctx: Context, peer: Peer, seen: Reservation, current_rates: Rates) -> None:
        self.ctx, self.peer, self.seen, self.rates = ctx, peer, seen, current_rates
        self.transaction = seen.transaction or ""

    async def reserve(self) -> Reservation:
        ctx, peer, seen = self.ctx, self.peer, self.seen
        wanted = wire.Durations(hold_seconds=seen.hold_seconds, duration_seconds=seen.duration_seconds)
        service_input = claim.service_input(ctx, seen)
        if gone := await self._sold_elsewhere():
            return await self._give_up(gone)
        try:
            granted = await client.reserve(
                ctx, peer, seen.hold, seen.flavor, seen.resources, wanted, service_input
            )
        except Refused as refused:
            if peer.extended and seen.attempts > 1:  # the refusal may be of this copy alone
                await client.release(ctx, peer, seen.hold)
            return await self._give_up(refused.error)
        except NotReached as failure:
            return await self._give_up(claim.unreachable(peer.id, failure), unsent=failure)

        price = granted.broker.price if granted.broker else seen.price
        cost = cost_per_hour(price, self.rates)
        objection = self._objection(granted, slices.exceeds_max_cost(cost, seen.max_cost_per_hour))
        if objection:
            if peer.extended:
                await client.release(ctx, peer, seen.hold)
            return await self._give_up(objection)
        if granted.broker and granted.broker.state != "held":
            return await self._give_up(
                HoldExpired(f"The hold ended at {peer.id} before its answer got here.")
            )

        def decide(uow: UnitOfWork, current: Reservation) -> Reservation:
            terms = replace(current, transaction=granted.transaction_id, price=price, cost_per_hour=cost)
            return self._held(uow, terms, granted)

        return await self.record(decide)

    async def choose(self) -> Reservation:
        ctx, seen = self.ctx, self.seen
        refusal = BrokerError.from_problem(seen.problem or {})
        if not isinstance(refusal, PeerUnreachable):
            await refresh.recheck(ctx, seen.candidate)
        discovery = await ctx.db.find(Discovery, seen.discovery) if seen.discovery else None

        def decide(uow: UnitOfWork, again: Claim) -> Reservation:
            current = self._unchanged(uow.get(Reservation, seen.id))
            try:
                return again.place(uow, current, choices)
            except BrokerError:
                return transitions.end(
                    ctx, uow, SYSTEM, current, Phase.FAILED, refusal.detail, problem=refusal
                )

        choices = discovery.candidates if discovery and discovery.candidates else [seen.candidate]
        return await claim.commit(ctx, seen.claimant, choices, decide, seen.needs())

    async def purchase(self) -> Reservation:
        ctx, peer = self.ctx, self.peer
        # Only before the first call: after that, it may be gone because we have bought it.
        if self.seen.attempts == 1 and (gone := await self._sold_elsewhere()):
            return await self._lose(gone)
        try:
            sold = await client.purchase(ctx, peer, self.transaction)
        except Refused as refused:
            return await self._lose(refused.error)
        except NotReached as failure:
            if self.seen.buy:
                raise
            return await self._stay_held(claim.unreachable(peer.id, failure), unsent=failure)
        except PeerServerError as failure:
            if not peer.extended:
                raise
            found = (await client.look_up(ctx, peer, self.transaction)).broker
            if found is None or found.contract is None:
                return await self._lose(claim.unreachable(peer.id, failure))
            sold = found.contract

        def decide(uow: UnitOfWork, current: Reservation) -> Reservation:
            bought = transitions.purchase(ctx, uow, SYSTEM, current, sold, peer.node_id or peer.id)
            return contract_sync.adopt(ctx, uow, bought, sold, self.rates)

        return await self.record(decide, also=(Contract, sold.contract_id))

    async def renew(self) -> Reservation:
        if self.seen.renewal:
            return await self._renew_contract(self.seen.renewal)
        try:
            granted = await client.renew_hold(self.ctx, self.peer, self.transaction, self.seen.hold_seconds)
        except Refused as refused:
            return await self._lose(refused.error)
        except NotReached as failure:
            return await self._stay_held(claim.unreachable(self.peer.id, failure), unsent=failure)
        return await self.record(lambda uow, current: self._held(uow, current, granted))

    async def release(self) -> Reservation:
        ctx, peer, seen = self.ctx, self.peer, self.seen
        await client.release(ctx, peer, seen.hold)
        sold = await self._standing() if seen.buy and seen.transaction and not seen.contract else None

        def decide(uow: UnitOfWork, current: Reservation) -> Reservation:
            if sold:
                current = transitions.record_overtaken(ctx, uow, current, sold, peer.node_id or peer.id)
            return transitions.finish_release(uow, SYSTEM, current, f"{peer.id} has let it go")

        return await self.record(decide, also=(Contract, sold.contract_id) if sold else None)

    async def _renew_contract(self, renewal: wire.ContractRenewal) -> Reservation:
        ctx, contract = self.ctx, await self.ctx.db.find(Contract, self.seen.contract or "")

        def refuse(error: BrokerError) -> Decision:
            return lambda uow, current: transitions.not_renewed(ctx, uow, current, error)

        try:
            standing = await client.renew_contract(
                ctx, self.peer, (contract and contract.seller_contract) or "", renewal
            )
        except Refused as refused:
            # An earlier copy of the call may have been granted, and the contract have ended since.
            found = await self._standing()
            if not (found and contract) or found.expiration_time == contract.expires_at:
                return await self.record(refuse(refused.error))
            standing = found
        except NotReached as failure:
            return await self.record(refuse(claim.unreachable(self.peer.id, failure)), unsent=failure)

        def decide(uow: UnitOfWork, current: Reservation) -> Reservation:
            renewed = contract_sync.adopt_terms(ctx, uow, current, standing, self.rates)
            return contract_sync.adopt(ctx, uow, renewed, standing, self.rates)

        return await self.record(decide)

    async def _standing(self) -> wire.ContractStatus | None:
        """The contract that the seller has for this reservation, if it has one."""
        try:
            found = (await client.look_up(self.ctx, self.peer, self.transaction)).broker
        except Refused:
            return None
        return found.contract if found else None

    async def _sold_elsewhere(self) -> CandidateUnavailable | None:
        """A FLUIDOS node would sell one flavor twice, so see that it still lists this one."""
        candidate = self.seen.candidate
        if self.peer.extended:
            return None
        await refresh.recheck(self.ctx, candidate)
        pool = await self.ctx.db.find(Pool, candidate)
        if pool and pool.selling:
            return None
        return CandidateUnavailable(
            f"{self.peer.id} no longer offers {candidate}. Choose another candidate.", candidate=candidate
        )

    def _objection(
        self, granted: wire.Transaction, exceeds_max_cost: list[slices.Shortfall]
    ) -> BrokerError | None:
        """Why what the seller granted will not do, if it will not."""
        seen = self.seen
        amounts = granted.configuration and granted.configuration.amounts
        if amounts != seen.resources:
            return CandidateUnavailable(
                f"{self.peer.id} granted {amounts or 'no amounts'} where {seen.resources} was asked. "
                "A FLUIDOS node does that until an earlier hold of ours has run out there.",
                candidate=seen.candidate,
            )
        return slices.unavailable(seen.candidate, exceeds_max_cost) if exceeds_max_cost else None

    def _held(self, uow: UnitOfWork, current: Reservation, granted: wire.Transaction) -> Reservation:
        if granted.broker:
            # Counted from now, so the hold ends here just after it does there, and never blocks a new one.
            left = timedelta(seconds=granted.broker.seconds_left)
        else:
            wanted = timedelta(seconds=current.hold_seconds)
            left = min(wanted, granted.expiration_time - uow.now) if granted.expiration_time else wanted
        if current.buy:
            return transitions.await_seller(self.ctx, uow, SYSTEM, current, Intent.PURCHASE)
        return transitions.hold_until(uow, SYSTEM, current, uow.now + left)

    async def _give_up(self, refusal: BrokerError, *, unsent: PeerFailure | None = None) -> Reservation:
        """Undo the local claim, and go on to the next best choice."""

        def decide(uow: UnitOfWork, current: Reservation) -> Reservation:
            ledger.release(uow, uow.get(Hold, current.hold))
            tried = current.tried or ()
            slices_tried = sum(entry.startswith(f"{current.candidate} ") for entry in tried) + 1
            if isinstance(refusal, CandidateUnavailable) and slices_tried < MAX_SLICES_TRIED:
                tried += (claim.attempt(current.candidate, current.resources),)
            elif isinstance(refusal, HoldExpired) and slices_tried < MAX_SLICES_TRIED:
                tried += (f"{current.candidate} ran out",)  # counts as a try, and bars nothing
            else:
                tried += (current.peer if unsent else current.candidate,)
            gone = isinstance(refusal, NotFound)
            problem = CandidateUnavailable(refusal.detail, candidate=current.candidate) if gone else refusal
            owed = transitions.start_intent(self.ctx, uow, Intent.CHOOSE)
            return move(
                uow,
                SYSTEM,
                current,
                Phase.PENDING,
                refusal.detail,
                tried=tried,
                problem=problem.as_problem(),
                **owed,
            )

        return await self.record(decide, unsent=unsent)

    async def _lose(self, error: BrokerError) -> Reservation:
        """The hold is gone at the seller, or cannot be purchased there. Free both sides."""
        expired = isinstance(error, HoldExpired)
        phase, tell_seller = Phase.EXPIRED if expired else Phase.FAILED, self.peer.extended and not expired
        return await self.record(
            lambda uow, current: transitions.end(
                self.ctx, uow, SYSTEM, current, phase, error.detail, tell_seller=tell_seller, problem=error
            )
        )

    async def _stay_held(self, error: BrokerError, *, unsent: PeerFailure) -> Reservation:
        def decide(uow: UnitOfWork, current: Reservation) -> Reservation:
            until = current.expires_at or uow.now
            return transitions.hold_until(uow, SYSTEM, current, until, buy=False, problem=error.as_problem())

        return await self.record(decide, unsent=unsent)

    async def record(
        self, decide: Decision, *, unsent: PeerFailure | None = None, also: Row | None = None
    ) -> Reservation:
        """Commit the outcome, unless the reservation has moved on since this turn began."""

        def guarded(uow: UnitOfWork, current: Reservation) -> Reservation:
            self._unchanged(current)
            # That a call was never sent settles the matter only if it was the only one.
            if unsent and current.attempts > 1:
                raise unsent
            return decide(uow, current)

        return await transitions.change(self.ctx, self.seen, guarded, also=also)

    def _unchanged(self, current: Reservation) -> Reservation:
        seen = self.seen
        if (current.hold, current.intent, current.updated_at) != (seen.hold, seen.intent, seen.updated_at):
            raise ConcurrentUpdate(current)
        return current


STEPS: dict[Intent, Callable[[Turn], Awaitable[Reservation]]] = {
    Intent.RESERVE: Turn.reserve,
    Intent.CHOOSE: Turn.choose,
    Intent.PURCHASE: Turn.purchase,
    Intent.RENEW: Turn.renew,
    Intent.RELEASE: Turn.release,
}

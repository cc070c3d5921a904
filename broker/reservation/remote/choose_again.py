"""After a seller has refused a claim, claims the next best candidate, or fails the reservation."""

from dataclasses import dataclass

from broker import ledger
from broker.auth import owners
from broker.base.errors import BrokerError, PeerUnreachable
from broker.candidates import refresh
from broker.db import UnitOfWork
from broker.discovery.model import Discovery
from broker.domain.principal import SYSTEM
from broker.flavors import rates
from broker.ledger import Command, Needs
from broker.reservation.change import Applied, needs_of
from broker.reservation.claim import Claim, StaleCandidates
from broker.reservation.model import Phase, Reservation
from broker.reservation.remote.outcomes import is_same_call
from broker.reservation.state_machine import StateMachine
from broker.runtime.context import Context


@dataclass
class ChooseAgain(Command[Applied | StaleCandidates]):
    claim: Claim
    seen: Reservation
    refusal: BrokerError
    """Why the last attempt failed, which is the answer if no other candidate can be had."""

    def needs(self) -> Needs:
        old, new = needs_of(self.seen), self.claim.needs()
        return Needs([*old.pools, *new.pools], old.locks, [*old.reads, *new.reads], new.owner)

    def apply(self, uow: UnitOfWork) -> Applied | StaleCandidates:
        ctx, reservation = self.claim.ctx, uow.get(Reservation, self.seen.id)
        if not is_same_call(reservation, self.seen):
            return Applied(reservation)
        machine = StateMachine(ctx, uow, self.claim.owner, reservation)
        try:
            return self.claim.place(machine) or Applied(reservation, {reservation.id: machine.started})
        except BrokerError:
            StateMachine(ctx, uow, SYSTEM, reservation).end(
                Phase.FAILED, self.refusal.detail, problem=self.refusal
            )
            return Applied(reservation)


async def choose_again(ctx: Context, seen: Reservation) -> Applied:
    refusal, candidate = BrokerError.from_problem(seen.problem or {}), seen.line.candidate
    if not isinstance(refusal, PeerUnreachable):
        await refresh.recheck(ctx, candidate)
    discovery = await ctx.db.find(Discovery, seen.discovery) if seen.discovery else None
    candidates = discovery.candidates if discovery and discovery.candidates else [candidate]
    claim = Claim(ctx, await owners.principal(ctx, seen.owner_id), await rates.current(ctx), candidates)
    while isinstance(outcome := await ledger.commit(ctx, ChooseAgain(claim, seen, refusal)), StaleCandidates):
        await claim.recheck(outcome)
    return outcome

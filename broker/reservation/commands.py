"""The ledger commands behind a user's four actions: reserve, purchase, renew and release."""

import json
from dataclasses import dataclass

from broker import ledger
from broker.base.errors import Conflict
from broker.db import UnitOfWork, idempotency
from broker.db.idempotency import IdempotencyKey, Repeated
from broker.domain.amounts import NOTHING
from broker.domain.money import Rates
from broker.domain.principal import Principal
from broker.ledger import Command, GroupUnitOfWork, Needs
from broker.peers.model import Capability
from broker.reservation import renewal
from broker.reservation.change import Applied, Transition
from broker.reservation.claim import Claim, StaleCandidates
from broker.reservation.model import Intent, Phase, Reservation
from broker.reservation.schemas import DEFAULT_DURATION_SECONDS, RenewRequest, ReservationRequest
from broker.reservation.state_machine import StateMachine, require_not_ended
from broker.runtime.context import Context


@dataclass
class Reserve(Command[Applied | Repeated | StaleCandidates]):
    claim: Claim
    request: ReservationRequest
    id: str
    id_may_exist: bool = False
    """Whether the caller chose the id. If a reservation has it already, the command is a repeat."""
    origin: str | None = None
    key: IdempotencyKey | None = None

    def needs(self) -> Needs:
        locks = [(Reservation, self.id)] if self.id_may_exist else []
        return self.claim.needs()._replace(locks=locks, key=self.key)

    def apply(self, uow: GroupUnitOfWork) -> Applied | Repeated | StaleCandidates:
        if first := idempotency.first_result(uow, self.key):
            return Repeated(first)
        if self.id_may_exist and uow.find(Reservation, self.id):
            return Repeated(self.id)

        reservation = new_reservation(
            self.claim.ctx, uow, self.claim.owner, self.request, self.id, self.origin
        )
        outcome = self.place(uow, reservation)
        if isinstance(outcome, Applied):
            uow.add(reservation)
            idempotency.store_result(uow, self.key, reservation.id)
        return outcome

    def place(self, uow: GroupUnitOfWork, reservation: Reservation) -> Applied | StaleCandidates:
        machine = StateMachine(self.claim.ctx, uow, self.claim.owner, reservation, is_new=True)
        return self.claim.place(machine) or Applied(reservation, {reservation.id: machine.started})


class Purchase(Transition):
    def transition(self, machine: StateMachine) -> None:
        reservation = machine.reservation
        require_not_ended(reservation)
        if reservation.phase == Phase.PURCHASED or reservation.intent == Intent.PURCHASE:
            return
        if reservation.phase == Phase.PENDING:
            reservation.buy = True  # the purchase follows as soon as the seller has granted the hold
            return
        ledger.require_held(machine.hold)
        machine.buy()


@dataclass
class Renew(Transition):
    request: RenewRequest
    rates: Rates

    def transition(self, machine: StateMachine) -> None:
        require_not_ended(machine.reservation)
        renewal.renew(machine, self.request, self.rates)


@dataclass
class Release(Transition):
    only_if: Phase | None = None

    def transition(self, machine: StateMachine) -> None:
        reservation = machine.reservation
        require_phase_as_seen(reservation, self.only_if)
        if not reservation.has_ended:
            machine.expire_if_due()
        if reservation.has_ended:
            return
        why, notify_seller = f"Released by {self.who.name}", reservation.is_remote
        if reservation.is_remote and not machine.peer.can(Capability.RELEASE):
            if reservation.intent == Intent.PURCHASE:
                raise Conflict(
                    f"It is not known whether {reservation.peer} has sold this. An admin must settle it."
                )
            why += f". {reservation.peer} cannot be notified, so it may keep this until its end"
            notify_seller = False
        machine.end(Phase.RELEASED, why, notify_seller=notify_seller and reservation.intent != Intent.CHOOSE)


def require_phase_as_seen(reservation: Reservation, seen: Phase | None) -> None:
    """Keep a person who agreed to give up a hold from ending a contract."""
    if reservation.phase == Phase.PURCHASED and seen not in (None, Phase.PURCHASED):
        raise Conflict("It has been purchased meanwhile, so releasing it would end a contract.")


def new_reservation(
    ctx: Context,
    uow: UnitOfWork,
    who: Principal,
    request: ReservationRequest,
    id: str,
    origin: str | None = None,
) -> Reservation:
    """Return a reservation that has claimed nothing yet, with the request's defaults filled in."""
    duration, configuration = request.duration_seconds, request.configuration
    return Reservation(
        id=id,
        owner_id=who.id,
        owner=who.name,
        origin=origin,
        discovery=request.discovery,
        asked=request.resources or NOTHING,
        hold_seconds=request.hold_seconds,
        buy=request.purchase,
        duration_seconds=DEFAULT_DURATION_SECONDS if duration is None else duration,
        auto_renew=duration is None if request.auto_renew is None else request.auto_renew,
        max_cost_per_hour=request.max_cost_per_hour,
        sealed_configuration=ctx.vault.seal(json.dumps(configuration)) if configuration else None,
        solver_id=request.solver_id,
        created_at=uow.now,
        updated_at=uow.now,
    )

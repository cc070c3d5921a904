"""Reservations that a custom resource has asked for.

The resource stays after a refusal, so the refusal is stored too. Otherwise each reconcile would try again.
"""

from dataclasses import dataclass

from sqlalchemy import select

from broker import ledger
from broker.base.errors import BrokerError
from broker.contracts import lifecycle
from broker.contracts.model import ConditionCode
from broker.db import UnitOfWork
from broker.domain.principal import SYSTEM, Principal
from broker.ledger import Command, Needs
from broker.reservation import change, service
from broker.reservation.change import SingleReservationCommand
from broker.reservation.commands import new_reservation
from broker.reservation.model import Intent, Phase, Reservation
from broker.reservation.schemas import ReservationRequest
from broker.reservation.state_machine import StateMachine
from broker.runtime.context import Context


@dataclass
class RecordRefusal(Command[Reservation]):
    ctx: Context
    who: Principal
    request: ReservationRequest
    id: str
    origin: str
    refusal: BrokerError

    def needs(self) -> Needs:
        return Needs(locks=[(Reservation, self.id)], owner=self.who)

    def apply(self, uow: UnitOfWork) -> Reservation:
        if existing := uow.find(Reservation, self.id):
            return existing
        reservation = new_reservation(self.ctx, uow, self.who, self.request, self.id, self.origin)
        reservation.sealed_configuration = None
        machine = StateMachine(self.ctx, uow, self.who, reservation, is_new=True)
        machine.set_phase(Phase.FAILED, self.refusal.detail, problem=self.refusal.as_problem())
        return uow.add(reservation)


@dataclass
class SetAutoRenew(SingleReservationCommand):
    wanted: bool

    def transition(self, machine: StateMachine) -> None:
        reservation, contract = machine.reservation, machine.reservation.signed_contract
        if self.wanted and contract and contract.has_condition(ConditionCode.OVERCHARGED):
            return  # the spec has not agreed to that price
        reservation.auto_renew = self.wanted
        if contract and reservation.phase == Phase.PURCHASED and not reservation.intent:
            reservation.due_at = machine.next_deadline()
        machine.record_event("changed", f"autoRenew is {'on' if self.wanted else 'off'}")


@dataclass
class FlagOrphaned(SingleReservationCommand):
    why: str

    def transition(self, machine: StateMachine) -> None:
        if contract := machine.reservation.signed_contract:
            message = f"{self.why}. Release it if it is not in use."
            lifecycle.set_condition(machine.uow, self.who, contract, ConditionCode.ORPHANED, message)


@dataclass
class ClearOrigin(SingleReservationCommand):
    verb: str
    why: str

    def transition(self, machine: StateMachine) -> None:
        if machine.reservation.origin:
            machine.reservation.origin = None
            machine.record_event(self.verb, self.why)


async def record_refusal(
    ctx: Context, who: Principal, request: ReservationRequest, id: str, origin: str, refusal: BrokerError
) -> Reservation:
    return await ledger.commit(ctx, RecordRefusal(ctx, who, request, id, origin, refusal))


async def set_auto_renew(ctx: Context, who: Principal, reservation: Reservation, wanted: bool) -> Reservation:
    for item in reservation.items if reservation.is_bundle else ():
        await change.commit(SetAutoRenew(ctx, who, item, wanted))
    return (await change.commit(SetAutoRenew(ctx, who, reservation, wanted))).reservation


async def with_origin(ctx: Context) -> list[Reservation]:
    return await ctx.db.all(select(Reservation).where(Reservation.origin.is_not(None)))


async def finalize(ctx: Context, who: Principal, reservation: Reservation) -> None:
    """Release a reservation whose custom resource its owner has deleted."""
    released = await service.release(ctx, who, reservation.id)
    await change.commit(ClearOrigin(ctx, who, released, "deleted", "Its CR was deleted"))


async def orphan(ctx: Context, reservation: Reservation, why: str) -> None:
    """The custom resource has vanished, perhaps by accident, so free a hold, but only flag a purchase."""
    parts = reservation.parts
    if any(part.phase == Phase.PENDING and (part.buy or part.intent == Intent.PURCHASE) for part in parts):
        return  # it may have been sold, which the next resync will know
    if any(part.phase == Phase.PURCHASED for part in parts):
        for part in parts:
            await change.commit(FlagOrphaned(ctx, SYSTEM, part, why))
    else:
        reservation = await service.release(ctx, SYSTEM, reservation.id)
    await change.commit(ClearOrigin(ctx, SYSTEM, reservation, "orphaned", why))

"""Reservations that a CR asked for. A CR stays, so even its refusal is stored, or it would be tried again."""

from dataclasses import replace

from sqlalchemy import select

from broker import ledger
from broker.base.errors import BrokerError
from broker.contracts import lifecycle
from broker.contracts.model import Contract
from broker.db import UnitOfWork
from broker.domain.principal import SYSTEM, Principal
from broker.ledger import Needs
from broker.reservation import bundles, service, transitions
from broker.reservation.model import Intent, Phase, Reservation, move, record_event
from broker.reservation.remote import contract_sync
from broker.reservation.schemas import ReservationRequest
from broker.runtime.context import Context


async def record_refusal(
    ctx: Context, who: Principal, request: ReservationRequest, id: str, origin: str, refusal: BrokerError
) -> Reservation:
    def decide(uow: UnitOfWork) -> Reservation:
        if existing := uow.find(Reservation, id):
            return existing
        draft = replace(request.draft(ctx, uow, who, id, origin), sealed_configuration=None)
        return move(uow, who, draft, Phase.FAILED, refusal.detail, problem=refusal.as_problem())

    return await ledger.commit(ctx, decide, Needs(locks=[(Reservation, id)]))


async def set_auto_renew(ctx: Context, who: Principal, reservation: Reservation, wanted: bool) -> Reservation:
    def decide(uow: UnitOfWork, current: Reservation) -> Reservation:
        if wanted and current.contract and contract_sync.is_overcharged(uow.get(Contract, current.contract)):
            return current  # the spec has not agreed to that price
        current = replace(current, auto_renew=wanted)
        if current.contract and current.phase == Phase.PURCHASED and not current.intent:
            contract = uow.get(Contract, current.contract)
            current = replace(current, due_at=transitions.next_deadline(ctx, uow, current, contract))
        record_event(uow, who, current, "changed", f"autoRenew is {'on' if wanted else 'off'}")
        return uow.put(current)

    for item in await bundles.items_of(ctx, [reservation]):
        await transitions.change(ctx, item, decide)
    return await transitions.change(ctx, reservation, decide)


async def with_origin(ctx: Context) -> list[Reservation]:
    return await ctx.db.records(
        Reservation, select(Reservation.table).where(Reservation.c.origin.is_not(None))
    )


async def withdraw(ctx: Context, who: Principal, reservation: Reservation) -> None:
    """Its owner has deleted the CR: release it."""
    await _detach(ctx, who, await service.release(ctx, who, reservation.id), "deleted", "Its CR was deleted")


async def orphan(ctx: Context, reservation: Reservation, why: str) -> None:
    """The CR is gone, and maybe not by its owner's will. A hold is freed, and a purchase left to an admin."""

    def keep(uow: UnitOfWork, current: Reservation) -> Reservation:
        if current.contract:
            lifecycle.flag(
                uow, SYSTEM, uow.get(Contract, current.contract), f"{why}. Release it if it is not in use."
            )
        return current

    parts = await bundles.items_of(ctx, [reservation]) or [reservation]
    if any(part.phase == Phase.PENDING and (part.buy or part.intent == Intent.PURCHASE) for part in parts):
        return  # it may have been sold, and the next sweep will know
    if any(part.phase == Phase.PURCHASED for part in parts):
        for part in parts:
            await transitions.change(ctx, part, keep)
    else:
        reservation = await service.release(ctx, SYSTEM, reservation.id)
    await _detach(ctx, SYSTEM, reservation, "orphaned", why)


async def _detach(ctx: Context, who: Principal, reservation: Reservation, verb: str, why: str) -> None:
    def decide(uow: UnitOfWork) -> None:
        current = uow.get(Reservation, reservation.id)
        if current.origin:
            record_event(uow, who, uow.put(replace(current, origin=None)), verb, why)

    await ledger.commit(ctx, decide, Needs(locks=[(Reservation, reservation.id)]))

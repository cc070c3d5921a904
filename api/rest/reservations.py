from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

from fastapi import Query, Response
from pydantic import Field

from api import problems
from api.routing import ADMINS, READERS, USERS, Call, Caller, Items, Paging, Router, examples
from broker.base.schema import Model
from broker.domain.amounts import SomeAmounts
from broker.domain.money import Cost, Price
from broker.reservation import bundles, overrides
from broker.reservation import service as reservation_service
from broker.reservation.model import Intent, Phase, Reservation
from broker.reservation.schemas import RenewRequest, ReservationRequest, SettleRequest

router = Router("/v1/reservations", "Reservations")

_RESERVE = examples(
    slice={"candidate": "milan.gpu-pool", "resources": {"cpu": "4", "memory": "8Gi"}},
    whole={"candidate": "local.node-1", "holdSeconds": 60},
    best={"discovery": "dis-19b5a0c2f3e7d41c09aa5be", "purchase": True, "durationSeconds": 86400},
)


class ReservationView(Model):
    id: str
    phase: Phase
    owner: str
    candidate: str | None = None
    """Left out for a bundle, like peer."""
    peer: str | None = None
    items: "list[ReservationView] | None" = None
    """For a bundle: the reservations that it consists of."""
    bundle: str | None = None
    discovery: str | None = None
    resources: SomeAmounts
    """What was granted."""
    price: Price | None = None
    """Of the slice, in the seller's terms."""
    cost_per_hour: Cost | None = None
    """In the broker's currency. Left out if unknown, which is not free."""
    expires_at: datetime | None = None
    """Of the hold, and then of the contract."""
    contract: str | None = None
    duration_seconds: int
    auto_renew: bool
    solver_id: Annotated[str | None, Field(alias="solverID")] = None
    awaiting: Intent | None = None
    """What the seller has yet to answer."""
    reason: str | None = None
    """The code of why it failed, or of what is holding it up."""
    message: str | None = None
    created_at: datetime
    updated_at: datetime

    @classmethod
    def of(cls, reservation: Reservation, items: Sequence[Reservation] = ()) -> "ReservationView":
        problem = reservation.problem or {}
        return cls.trusted(
            id=reservation.id,
            phase=reservation.phase,
            owner=reservation.owner,
            candidate=reservation.candidate or None,
            peer=reservation.peer or None,
            items=[cls.of(item) for item in items if item.bundle == reservation.id] or None,
            bundle=reservation.bundle,
            discovery=reservation.discovery,
            resources=reservation.resources,
            price=reservation.price,
            cost_per_hour=reservation.cost_per_hour,
            expires_at=None if reservation.phase == Phase.PENDING else reservation.expires_at,
            contract=reservation.contract,
            duration_seconds=reservation.duration_seconds,
            auto_renew=reservation.auto_renew,
            solver_id=reservation.solver_id,
            awaiting=reservation.intent,
            reason=problem.get("code"),
            message=problem.get("detail"),
            created_at=reservation.created_at,
            updated_at=reservation.updated_at,
        )


class ReservationQuery(Paging):
    phase: Phase | None = None
    candidate: str | None = None


_MAY_BE_PENDING: dict[int | str, dict[str, Any]] = {
    202: {
        "model": ReservationView,
        "description": "The seller's answer is not known yet. It is asked again.",
    },
    **problems.documented(502),
}


async def _view(call: Caller, reservation: Reservation) -> ReservationView:
    items = await bundles.items_of(call.ctx, [reservation]) if reservation.items else ()
    return ReservationView.of(reservation, items)


async def _answer(call: Caller, reservation: Reservation, response: Response) -> ReservationView:
    if reservation.phase == Phase.PENDING or reservation.intent == Intent.RENEW:
        response.status_code = 202
    return await _view(call, reservation)


@router.post("", status_code=201, openapi_extra=USERS, responses=_MAY_BE_PENDING)
async def reserve(
    call: Call, request: Annotated[ReservationRequest, _RESERVE], response: Response
) -> ReservationView:
    """Claim a candidate, a slice of it, or the best one of a discovery that can still be had."""
    return await _answer(
        call, await reservation_service.reserve(call.ctx, call.who, request, call.key), response
    )


@router.post("/{id}/purchase", openapi_extra=USERS, responses=_MAY_BE_PENDING)
async def purchase(call: Call, id: str, response: Response) -> ReservationView:
    """Turn the hold into a contract. Repeating it is harmless."""
    return await _answer(call, await reservation_service.purchase(call.ctx, call.who, id, call.key), response)


@router.post("/{id}/renew", openapi_extra=USERS, responses=_MAY_BE_PENDING)
async def renew(
    call: Call,
    id: str,
    response: Response,
    request: Annotated[
        RenewRequest | None, examples(hold={"holdSeconds": 600}, contract={"durationSeconds": 86400})
    ] = None,
) -> ReservationView:
    """Extend the hold or the contract."""
    return await _answer(
        call,
        await reservation_service.renew(call.ctx, call.who, id, request or RenewRequest(), call.key),
        response,
    )


@router.post("/{id}/settle", openapi_extra=ADMINS)
async def settle(
    call: Call, id: str, request: Annotated[SettleRequest, examples(released={"outcome": "released"})]
) -> ReservationView:
    """Record an outcome that the seller cannot tell, or release without the word of one that is gone."""
    return await _view(call, await overrides.settle(call.ctx, call.who, id, request, call.key))


@router.delete("/{id}", openapi_extra=USERS)
async def release(call: Call, id: str) -> ReservationView:
    """Release the hold or end the contract. Repeating it is harmless."""
    return await _view(call, await reservation_service.release(call.ctx, call.who, id))


@router.get("", openapi_extra=READERS)
async def list_reservations(
    call: Call, query: Annotated[ReservationQuery, Query()]
) -> Items[ReservationView]:
    """Newest first."""
    page = await reservation_service.page(
        call.ctx, call.who, query.window, phase=query.phase, candidate=query.candidate
    )
    items = await bundles.items_of(call.ctx, page.items)
    return Items[ReservationView].of(page, lambda reservation: ReservationView.of(reservation, items))


@router.get("/{id}", openapi_extra=READERS)
async def get_reservation(call: Call, id: str) -> ReservationView:
    return await _view(call, await reservation_service.get(call.ctx, call.who, id))

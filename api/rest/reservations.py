from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from api.access import AdminCaller, Caller, ReaderCaller, UserCaller
from api.openapi import Responses, error_responses, examples
from api.paging import Items, Paging
from api.routing import RestRoute
from broker.base.schema import Model
from broker.domain.amounts import SomeAmounts
from broker.domain.money import Cost, Price
from broker.reservation import bundles, overrides
from broker.reservation import service as reservation_service
from broker.reservation.model import Intent, Phase, Reservation
from broker.reservation.schemas import RenewRequest, ReservationRequest, SettleRequest

router = APIRouter(prefix="/v1/reservations", tags=["Reservations"], route_class=RestRoute)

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
        return cls.model_construct(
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


_MAY_BE_PENDING: Responses = {
    202: {
        "model": ReservationView,
        "description": "The seller's answer is not known yet. It is asked again.",
    },
    **error_responses(502),
}


async def _view(caller: Caller, reservation: Reservation) -> ReservationView:
    items = await bundles.items_of(caller.ctx, [reservation]) if reservation.items else ()
    return ReservationView.of(reservation, items)


async def _answer(caller: Caller, reservation: Reservation, response: Response) -> ReservationView:
    if reservation.phase == Phase.PENDING or reservation.intent == Intent.RENEW:
        response.status_code = 202
    return await _view(caller, reservation)


@router.post("", status_code=201, responses=_MAY_BE_PENDING)
async def reserve(
    caller: UserCaller, request: Annotated[ReservationRequest, _RESERVE], response: Response
) -> ReservationView:
    """Claim a candidate, a slice of it, or the best one of a discovery that can still be had."""
    return await _answer(
        caller, await reservation_service.reserve(caller.ctx, caller.who, request, caller.key), response
    )


@router.post("/{id}/purchase", responses=_MAY_BE_PENDING)
async def purchase(caller: UserCaller, id: str, response: Response) -> ReservationView:
    """Turn the hold into a contract. Repeating it is harmless."""
    return await _answer(
        caller, await reservation_service.purchase(caller.ctx, caller.who, id, caller.key), response
    )


@router.post("/{id}/renew", responses=_MAY_BE_PENDING)
async def renew(
    caller: UserCaller,
    id: str,
    response: Response,
    request: Annotated[
        RenewRequest | None, examples(hold={"holdSeconds": 600}, contract={"durationSeconds": 86400})
    ] = None,
) -> ReservationView:
    """Extend the hold or the contract."""
    return await _answer(
        caller,
        await reservation_service.renew(caller.ctx, caller.who, id, request or RenewRequest(), caller.key),
        response,
    )


@router.post("/{id}/settle")
async def settle(
    caller: AdminCaller,
    id: str,
    request: Annotated[SettleRequest, examples(released={"outcome": "released"})],
) -> ReservationView:
    """Record an outcome that the seller cannot tell, or release without the word of one that is gone."""
    return await _view(caller, await overrides.settle(caller.ctx, caller.who, id, request, caller.key))


@router.delete("/{id}")
async def release(caller: UserCaller, id: str) -> ReservationView:
    """Release the hold or end the contract. Repeating it is harmless."""
    return await _view(caller, await reservation_service.release(caller.ctx, caller.who, id))


@router.get("")
async def list_reservations(
    caller: ReaderCaller, query: Annotated[ReservationQuery, Query()]
) -> Items[ReservationView]:
    """Newest first."""
    page = await reservation_service.page(
        caller.ctx, caller.who, query.page_request, phase=query.phase, candidate=query.candidate
    )
    items = await bundles.items_of(caller.ctx, page.items)
    return Items[ReservationView].of(page, lambda reservation: ReservationView.of(reservation, items))


@router.get("/{id}")
async def get_reservation(caller: ReaderCaller, id: str) -> ReservationView:
    return await _view(caller, await reservation_service.get(caller.ctx, caller.who, id))

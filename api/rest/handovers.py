from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query

from api.access import AdminCaller
from api.paging import Items, Paging
from api.routing import RestRoute
from broker.allocation.model import Handover, HandoverPhase
from broker.allocation.seller import service as handover_service
from broker.base.schema import Model
from broker.peers.wire import Workload

router = APIRouter(prefix="/v1/handovers", tags=["Allocations"], route_class=RestRoute)


class HandoverView(Model):
    id: str
    """That of its contract."""
    phase: HandoverPhase
    owner: str
    namespace: str
    message: str
    """What the buyer is told."""
    cause: str | None = None
    """The cluster's own words for what went wrong."""
    workload: Workload | None = None
    token_expires_at: datetime | None = None
    created_at: datetime
    updated_at: datetime

    @classmethod
    def of(cls, handover: Handover) -> "HandoverView":
        return cls.model_construct(**{name: getattr(handover, name) for name in cls.model_fields})


class HandoverQuery(Paging):
    phase: HandoverPhase | None = None


@router.get("")
async def list_handovers(
    caller: AdminCaller, query: Annotated[HandoverQuery, Query()]
) -> Items[HandoverView]:
    """The seller's side of allocations: what buyers were given of this cluster, newest first."""
    page = await handover_service.page(caller.ctx, query.page_request, phase=query.phase)
    return Items[HandoverView].of(page, HandoverView.of)


@router.get("/{id}")
async def get_handover(caller: AdminCaller, id: str) -> HandoverView:
    return HandoverView.of(await handover_service.get(caller.ctx, id))


@router.delete("/{id}")
async def abandon_handover(caller: AdminCaller, id: str) -> HandoverView:
    """Give an ended contract's capacity back without waiting for the operator. The namespace is left."""
    why = f"Abandoned by {caller.who.name}, without proof that its namespace is gone"
    return HandoverView.of(await handover_service.close(caller.ctx, caller.who, id, why))

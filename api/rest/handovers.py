from datetime import datetime
from typing import Annotated

from fastapi import Query

from api.routing import ADMINS, Call, Items, Paging, Router
from broker.allocation.model import Handover, HandoverPhase
from broker.allocation.seller import service as handover_service
from broker.base.schema import Model
from broker.peers.wire import Workload

router = Router("/v1/handovers", "Allocations")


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


@router.get("", openapi_extra=ADMINS)
async def list_handovers(call: Call, query: Annotated[HandoverQuery, Query()]) -> Items[HandoverView]:
    """The seller's side of allocations: what buyers were given of this cluster, newest first."""
    page = await handover_service.page(call.ctx, query.window, phase=query.phase)
    return Items[HandoverView].of(page, HandoverView.of)


@router.get("/{id}", openapi_extra=ADMINS)
async def get_handover(call: Call, id: str) -> HandoverView:
    return HandoverView.of(await handover_service.get(call.ctx, id))


@router.delete("/{id}", openapi_extra=ADMINS)
async def abandon_handover(call: Call, id: str) -> HandoverView:
    """Give an ended contract's capacity back without waiting for the operator. The namespace is left."""
    why = f"Abandoned by {call.who.name}, without proof that its namespace is gone"
    return HandoverView.of(await handover_service.close(call.ctx, call.who, id, why))

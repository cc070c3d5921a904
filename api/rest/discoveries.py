from datetime import datetime
from typing import Annotated

from fastapi import Query

from api.rest.candidates import CandidateView
from api.routing import READERS, USERS, Call, Caller, Items, Paging, Router, examples
from broker.candidates.refresh import PeerAnswer
from broker.candidates.service import Miss
from broker.discovery import service as discovery_service
from broker.discovery.model import Discovery, DiscoveryPhase, DiscoveryRequest

router = Router("/v1/discoveries", "Discoveries")

_EXAMPLES = examples(
    slice={"selector": {"cpu": "4", "memory": "8Gi"}},
    gpu={
        "selector": {"gpu": 1, "cpu": {"min": "2", "max": "64"}, "maxCostPerHour": "2.00"},
        "subscribe": True,
    },
)


class DiscoverySummary(DiscoveryRequest):
    id: str
    owner: str
    phase: DiscoveryPhase
    message: str
    peers: list[PeerAnswer]
    misses: list[Miss]
    """The nearest of those that do not match. Empty if the list was cut at maxCandidates."""
    created_at: datetime
    updated_at: datetime

    @classmethod
    def of(cls, discovery: Discovery) -> "DiscoverySummary":
        shown = ("id", "owner", "phase", "message", "peers", "misses", "created_at", "updated_at")
        return cls.model_construct(
            **dict(discovery.request), **{name: getattr(discovery, name) for name in shown}
        )


class DiscoveryView(DiscoverySummary):
    candidates: list[CandidateView]
    """Best first, with their present figures."""


async def _view(call: Caller, discovery: Discovery) -> DiscoveryView:
    candidates = [
        CandidateView.of(candidate)
        for candidate in await discovery_service.candidates_of(call.ctx, discovery)
    ]
    return DiscoveryView.model_construct(**dict(DiscoverySummary.of(discovery)), candidates=candidates)


@router.post("", status_code=201, openapi_extra=USERS)
async def discover(
    call: Call, request: Annotated[DiscoveryRequest | None, _EXAMPLES] = None
) -> DiscoveryView:
    """Ask all peers at once, and rank what matches. Nothing is held."""
    return await _view(
        call, await discovery_service.discover(call.ctx, call.who, request or DiscoveryRequest(), call.key)
    )


@router.get("", openapi_extra=READERS)
async def list_discoveries(call: Call, query: Annotated[Paging, Query()]) -> Items[DiscoverySummary]:
    return Items[DiscoverySummary].of(
        await discovery_service.page(call.ctx, call.who, query.window), DiscoverySummary.of
    )


@router.get("/{id}", openapi_extra=READERS)
async def get_discovery(call: Call, id: str) -> DiscoveryView:
    return await _view(call, await discovery_service.get(call.ctx, call.who, id))


@router.delete("/{id}", openapi_extra=USERS)
async def delete_discovery(call: Call, id: str) -> DiscoverySummary:
    """Forget a discovery and end its subscription. Reservations made from it stand."""
    return DiscoverySummary.of(await discovery_service.delete(call.ctx, call.who, id))

from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from api.access import AdminCaller, ReaderCaller
from api.openapi import examples
from api.paging import Items, Paging
from api.routing import RestRoute
from broker.base.schema import Model
from broker.candidates import refresh
from broker.peers import service as peer_service
from broker.peers.service import Outcome, Peer, PeerName, PeerRequest
from broker.reservation import overrides

router = APIRouter(prefix="/v1/peers", tags=["Peers"], route_class=RestRoute)


class PeerHealth(Model):
    outcome: Outcome | Literal["unknown"]
    """How it answered when last asked."""
    detail: str
    latency_ms: float | None = None
    checked_at: datetime | None = None
    seen_at: datetime | None = None
    """When it last answered well."""


class PeerView(Model):
    name: str
    url: str
    has_token: bool
    ca_cert: str | None = None
    allow_http: bool
    node_id: str | None = None
    extensions: bool
    """Whether it can look up, renew and release. A FLUIDOS node cannot."""
    health: PeerHealth

    @classmethod
    def of(cls, peer: Peer) -> "PeerView":
        health = PeerHealth(
            outcome=peer.outcome or "unknown",
            detail=peer.detail or "not asked yet",
            latency_ms=peer.latency_ms,
            checked_at=peer.checked_at,
            seen_at=peer.seen_at,
        )
        return cls(
            name=peer.id,
            url=peer.url,
            has_token=peer.sealed_token is not None,
            ca_cert=peer.ca_cert,
            allow_http=peer.allow_http,
            node_id=peer.node_id,
            extensions=peer.extended,
            health=health,
        )


class Removal(Model):
    force: bool = False
    """End what stands with the peer on this side alone. The peer is not told."""


@router.get("")
async def list_peers(caller: ReaderCaller, query: Annotated[Paging, Query()]) -> Items[PeerView]:
    return Items[PeerView].of(await peer_service.page(caller.ctx, query.page_request), PeerView.of)


@router.get("/{name}")
async def get_peer(caller: ReaderCaller, name: str) -> PeerView:
    return PeerView.of(await peer_service.get(caller.ctx, name))


@router.put("/{name}", responses={201: {"model": PeerView}})
async def put_peer(
    caller: AdminCaller,
    name: PeerName,
    request: Annotated[PeerRequest, examples(broker={"url": "http://127.0.0.1:8081", "token": "TOKEN"})],
    response: Response,
) -> PeerView:
    """Add a peer, or change its address or token. The change needs no restart."""
    peer, is_new = await peer_service.put(caller.ctx, caller.who, name, request)
    response.status_code = 201 if is_new else 200
    return PeerView.of(peer)


@router.post("/{name}/test")
async def test_peer(caller: AdminCaller, name: str) -> PeerView:
    """Ask the peer for its flavors now, and show how it answered."""
    return PeerView.of(await refresh.test(caller.ctx, name))


@router.delete("/{name}")
async def remove_peer(caller: AdminCaller, name: str, query: Annotated[Removal, Query()]) -> PeerView:
    """Refused, with the list, while reservations or contracts stand with the peer, unless forced."""
    return PeerView.of(await overrides.remove_peer(caller.ctx, caller.who, name, force=query.force))

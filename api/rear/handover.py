"""Broker's replacement for Liqo peering: a buyer requests a contract's handover and fetches credentials."""

from fastapi import APIRouter, Response

from api.access import Caller
from api.openapi import error_responses
from api.rear.routing import PeerCaller, RearRoute
from broker.allocation.seller import queries as handover_queries
from broker.allocation.seller import revocation
from broker.allocation.seller import service as handover_service
from broker.base.errors import NotSupported
from broker.domain.principal import ANONYMOUS
from broker.peers import wire

router = APIRouter(prefix="/api/v2/contracts/{id}/allocation", tags=["REAR"], route_class=RearRoute)


@router.post("")
async def rear_request_handover(
    caller: PeerCaller, id: str, response: Response, request: wire.HandoverRequest | None = None
) -> wire.Handover:
    """Request the contract's handover. This is idempotent, and restarts a failed or revoked one."""
    _protect_credentials(caller, response)
    return await handover_service.request(caller.ctx, caller.who, id, request.tenant if request else None)


@router.get("", responses=error_responses(409))
async def rear_get_handover(caller: PeerCaller, id: str, response: Response) -> wire.Handover:
    """Get the contract's handover. Once it is Ready, it includes a kubeconfig with the latest token."""
    _protect_credentials(caller, response)
    return await handover_queries.status(caller.ctx, caller.who, id)


@router.delete("/credentials")
async def rear_revoke_credentials(caller: PeerCaller, id: str, response: Response) -> wire.Handover:
    """Invalidate the handover's tokens, and issue none until it is requested again. Pods and data stay."""
    _protect_credentials(caller, response)
    return await revocation.revoke(caller.ctx, caller.who, id)


def _protect_credentials(caller: Caller, response: Response) -> None:
    """Reject an anonymous buyer, and keep the response out of caches."""
    if caller.who.id.partition(":")[0] == ANONYMOUS:  # anyone can claim such a name
        raise NotSupported(
            "Credentials go only to a buyer with a peer token. Ask this broker's admin for one."
        )
    response.headers["Cache-Control"] = "no-store"

"""Our extension in place of Liqo peering: ask for a contract's handover, and fetch its credentials."""

from fastapi import APIRouter, Response

from api.access import Caller
from api.openapi import error_responses
from api.rear.routing import PeerCaller, RearRoute
from broker.allocation.seller import service as handover_service
from broker.base.errors import NotSupported
from broker.domain.principal import ANONYMOUS
from broker.peers import wire

router = APIRouter(prefix="/api/v2/contracts/{id}/allocation", tags=["REAR"], route_class=RearRoute)


@router.post("")
async def rear_request_handover(caller: PeerCaller, id: str, response: Response) -> wire.Handover:
    """Repeating it is harmless, and starts one that has failed again."""
    _guard(caller, response)
    return await handover_service.request(caller.ctx, caller.who, id)


@router.get("", responses=error_responses(409))
async def rear_get_handover(caller: PeerCaller, id: str, response: Response) -> wire.Handover:
    """Once it is Ready, it has a kubeconfig with the newest token."""
    _guard(caller, response)
    return await handover_service.look_up(caller.ctx, caller.who, id)


def _guard(caller: Caller, response: Response) -> None:
    if caller.who.name.partition(":")[0] == ANONYMOUS:  # anyone can claim such a name
        raise NotSupported(
            "Credentials go only to a buyer with a peer token. Ask this broker's admin for one."
        )
    response.headers["Cache-Control"] = "no-store"

"""Our extension in place of Liqo peering: ask for a contract's handover, and fetch its credentials."""

from fastapi import Response

from api import problems
from api.rear.routing import RearRoute
from api.routing import PEERS, Call, Caller, Router
from broker.allocation.seller import service as handover_service
from broker.base.errors import NotSupported
from broker.domain.principal import ANONYMOUS
from broker.peers import wire

router = Router("/api/v2/contracts/{id}/allocation", "REAR", RearRoute)


@router.post("", openapi_extra=PEERS)
async def rear_request_handover(call: Call, id: str, response: Response) -> wire.Handover:
    """Repeating it is harmless, and starts one that has failed again."""
    _guard(call, response)
    return await handover_service.request(call.ctx, call.who, id)


@router.get("", openapi_extra=PEERS, responses=problems.documented(409))
async def rear_get_handover(call: Call, id: str, response: Response) -> wire.Handover:
    """Once it is Ready, it has a kubeconfig with the newest token."""
    _guard(call, response)
    return await handover_service.look_up(call.ctx, call.who, id)


def _guard(call: Caller, response: Response) -> None:
    if call.who.name.partition(":")[0] == ANONYMOUS:  # anyone can claim such a name
        raise NotSupported(
            "Credentials go only to a buyer with a peer token. Ask this broker's admin for one."
        )
    response.headers["Cache-Control"] = "no-store"

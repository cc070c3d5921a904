"""REAR's route class and access rule, which admit FLUIDOS nodes and use their status codes."""

from typing import Annotated

from fastapi import Depends, Request, Response

from api import problems
from api.access import Allow, Caller
from api.routing import RestRoute, RouteHandler
from broker.base.errors import BrokerError, HoldExpired, Unauthenticated
from broker.base.names import is_name, slug
from broker.contracts import handover_setup
from broker.domain.principal import ANONYMOUS, Principal, Role
from broker.peers import history_header, wire
from broker.peers.model import Capability
from broker.runtime.context import Context


class AllowPeer(Allow):
    """Also admits a caller without a token, as far as `BROKER_REAR_ANONYMOUS` allows."""

    # A retry may come from another of the buyer's processes, which has another address.
    unfingerprinted_fields = frozenset({"buyerid", "buyer"})

    async def authenticate(self, ctx: Context, request: Request) -> Principal:
        mode = ctx.settings.rear_anonymous
        if "authorization" in request.headers or mode == "off":
            return await super().authenticate(ctx, request)
        if mode == "read" and not request.scope["route"].path.startswith("/api/v2/flavors"):
            raise Unauthenticated(
                "This broker shows its flavors to anyone, and trades only with a peer token."
            )
        # The name is unverified, so its prefix keeps it distinct from every buyer that has a token. FLUIDOS
        # nodes send no name. They share one account, and only unguessable transaction ids separate them.
        node = request.headers.get(wire.NODE)
        name = f"{ANONYMOUS}:{node if is_name(node) else slug(node)}" if node else ANONYMOUS
        return Principal.named(name, Role.PEER)


PeerCaller = Annotated[Caller, Depends(AllowPeer(Role.PEER, Role.ADMIN))]


class RearRoute(RestRoute):
    """Adds the headers that advertise Broker's extensions to every response, including errors."""

    # FLUIDOS Node ignores unknown query parameters.
    ignores_unknown_parameters = True

    def get_route_handler(self) -> RouteHandler:
        handler = super().get_route_handler()

        async def handle_rear(request: Request) -> Response:
            state, header = request.scope["state"], request.headers.get(wire.HISTORY)
            state["history"] = await history_header.answer_request(
                state["ctx"], state["principal"], request.method, header
            )
            state["capabilities"] = await _capabilities(state["ctx"])
            return _advertise_extensions(request, await handler(request))

        return handle_rear

    def error_response(self, request: Request, error: BrokerError) -> Response:
        status = 408 if isinstance(error, HoldExpired) else None
        return _advertise_extensions(request, problems.error_response(error, status))


async def _capabilities(ctx: Context) -> str:
    """Return what this seller can do now, as the value of the header that advertises it."""
    withheld = [Capability.HANDOVER] if await handover_setup.refusal(ctx) else []
    return ",".join(capability for capability in Capability if capability not in withheld)


def _advertise_extensions(request: Request, response: Response) -> Response:
    response.headers[wire.EXTENSIONS] = "1"
    if capabilities := getattr(request.state, "capabilities", None):  # unset if the caller was not admitted
        response.headers[wire.CAPABILITIES] = capabilities
    response.headers.update(request.scope["state"].get("history", {}))
    return response

"""How REAR routes differ from REST ones: they may admit FLUIDOS nodes, and keep the node's status codes."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response

from api import problems
from api.routing import GuardedRoute
from broker.base import documents
from broker.base.errors import BrokerError, HoldExpired, Unauthenticated
from broker.base.names import is_name, slug
from broker.domain.principal import ANONYMOUS, Principal, Role
from broker.peers import wire
from broker.runtime.context import Context


class RearRoute(GuardedRoute):
    # Another process of the buyer, at another address, may be the one that repeats a call.
    may_differ = frozenset({"buyerid", "buyer"})

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def marked(request: Request) -> Response:
            response = await handle(request)
            response.headers[wire.EXTENSIONS] = "1"
            return response

        return marked

    async def identify(self, ctx: Context, request: Request) -> Principal:
        admitted = ctx.settings.rear_anonymous
        if "authorization" in request.headers or admitted == "off":
            return await super().identify(ctx, request)
        if admitted == "read" and not self.path.startswith("/api/v2/flavors"):
            raise Unauthenticated(
                "This broker shows its flavors to anyone, and trades only with a peer token."
            )
        # Nothing proves this name, so it can never be that of a buyer with a token. FLUIDOS nodes send
        # none: they share one account, and only a transaction's id, which cannot be guessed, parts them.
        node = request.headers.get(wire.NODE)
        name = f"{ANONYMOUS}:{node if is_name(node) else slug(node)}" if node else ANONYMOUS
        return Principal(name, Role.PEER)

    def refuse(self, error: BrokerError) -> Response:
        return problems.refusal(error, 408 if isinstance(error, HoldExpired) else None)

    def check_address(self, request: Request, known: dict[str, bool]) -> None:
        """Like the node, pass over unknown parameters."""
        documents.check(request.path_params)
        documents.check(dict(request.query_params))

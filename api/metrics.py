"""The Prometheus endpoint."""

from typing import Any

from fastapi import Request, Response

from api.routing import READERS, Call, GuardedRoute, Router
from broker.domain.principal import Principal
from broker.operations import monitoring
from broker.runtime.context import Context


class ScrapeRoute(GuardedRoute):
    async def identify(self, ctx: Context, request: Request) -> Principal:
        return await monitoring.identify(ctx, request.headers.get("authorization", ""))


router = Router("", "Health", ScrapeRoute)
_SCRAPERS = READERS | {"x-roles": [role.value for role in monitoring.ROLES]}
_TEXT: dict[int | str, dict[str, Any]] = {200: {"content": {"text/plain": {"schema": {"type": "string"}}}}}


@router.get("/metrics", openapi_extra=_SCRAPERS, response_class=Response, responses=_TEXT)
async def scrape_metrics(call: Call) -> Response:
    """In Prometheus's text format. It also takes `BROKER_METRICS_TOKEN`."""
    return Response(await monitoring.scrape(call.ctx, call.who), media_type=monitoring.CONTENT_TYPE)

"""The Prometheus endpoint."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from api.access import Allow, Caller
from api.openapi import Responses
from api.routing import RestRoute
from broker.domain.principal import Principal
from broker.operations import monitoring
from broker.runtime.context import Context


class AllowScraper(Allow):
    """Also accepts the metrics token, which opens no other route."""

    async def authenticate(self, ctx: Context, request: Request) -> Principal:
        return await monitoring.identify(ctx, request.headers.get("authorization", ""))


ScraperCaller = Annotated[Caller, Depends(AllowScraper(*monitoring.ROLES))]

router = APIRouter(tags=["Health"], route_class=RestRoute)

_TEXT: Responses = {200: {"content": {"text/plain": {"schema": {"type": "string"}}}}}


@router.get("/metrics", response_class=Response, responses=_TEXT)
async def scrape_metrics(caller: ScraperCaller) -> Response:
    """Return the metrics in Prometheus's text format. This route also accepts `BROKER_METRICS_TOKEN`."""
    return Response(await monitoring.scrape(caller.ctx, caller.who), media_type=monitoring.CONTENT_TYPE)

"""The REST route that exchanges a token for a sign-in link to the console."""

from datetime import datetime

from fastapi import APIRouter, Request

from api.access import ReaderCaller
from api.routing import RestRoute
from broker.auth import sessions
from broker.base.schema import Model

router = APIRouter(prefix="/v1/console-links", tags=["Console"], route_class=RestRoute)


class ConsoleLink(Model):
    path: str
    """path is the link's path. Append it to the broker's URL and open it in a browser."""
    expires_at: datetime
    """expiresAt is when the link stops working."""


@router.post("", status_code=201)
async def create_console_link(caller: ReaderCaller, request: Request) -> ConsoleLink:
    """Create a link that signs the caller in to the console.

    The link works once, expires after 15 minutes and does not contain the token.
    """
    token = request.headers["authorization"].partition(" ")[2].strip()
    code, expires_at = await sessions.make_link(caller.ctx, token)
    return ConsoleLink(path=f"/admin/enter?code={code}", expires_at=expires_at)

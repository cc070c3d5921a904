"""The REST route that trades a token for a link into the console."""

from datetime import datetime

from fastapi import APIRouter, Request

from api.access import ReaderCaller
from api.routing import RestRoute
from broker.auth import sessions
from broker.base.schema import Model

router = APIRouter(prefix="/v1/console-links", tags=["Console"], route_class=RestRoute)


class ConsoleLink(Model):
    path: str
    """Open it in a browser, after the broker's address."""
    expires_at: datetime


@router.post("", status_code=201)
async def create_console_link(caller: ReaderCaller, request: Request) -> ConsoleLink:
    """A link that signs in to the console as the caller, once, within 15 minutes. It holds no token."""
    token = request.headers["authorization"].partition(" ")[2].strip()
    code, expires_at = await sessions.make_link(caller.ctx, token)
    return ConsoleLink(path=f"/admin/enter?code={code}", expires_at=expires_at)

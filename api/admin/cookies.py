"""The console's two cookies: the session, and the notice that the next page shows."""

from datetime import timedelta
from typing import Literal

from starlette.requests import Request
from starlette.responses import Response

Kind = Literal["session", "notice"]


def read(request: Request, kind: Kind) -> str:
    return request.cookies.get(_name(request, kind), "")


def write(request: Request, response: Response, kind: Kind, value: str, life: timedelta) -> None:
    # Behind a proxy that ends TLS, only the public address tells that the browser is on HTTPS.
    is_public = request.state.ctx.settings.public_url.rstrip("/") == f"https://{request.url.netloc}"
    response.set_cookie(
        _name(request, kind),
        value,
        max_age=int(life.total_seconds()),
        path="/admin",
        secure=is_public or request.url.scheme == "https",
        httponly=True,
        samesite="lax",
    )


def clear(request: Request, response: Response, kind: Kind) -> None:
    write(request, response, kind, "", timedelta())


def _name(request: Request, kind: Kind) -> str:
    # Cookies take no notice of ports, so two brokers on one host would sign each other's users out.
    return f"broker-{kind}-{request.state.ctx.node_id}"

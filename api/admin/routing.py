"""What every page has in common: who may open it, the checks on a form, and how a refusal is shown."""

import logging
from collections.abc import Awaitable, Callable
from secrets import compare_digest
from typing import Any, TypeVar
from urllib.parse import urlsplit

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from api.admin import forms
from api.admin.visit import Visit
from broker.auth import sessions
from broker.base import documents
from broker.base.errors import BrokerError, Forbidden, Unauthenticated

Handler = Callable[..., Awaitable[Response]]
H = TypeVar("H", bound=Handler)
log = logging.getLogger(__name__)

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def name_of(handler: Handler) -> str:
    return f"{handler.__module__.rpartition('.')[2]}.{handler.__name__}"


class Page(Route):
    """A route of the console. Its handler gets the visit, and the path's parameters by name."""

    def __init__(
        self, method: str, path: str, handler: Handler, access: dict[str, Any], form: Handler | None
    ) -> None:
        super().__init__(
            f"/admin{path}", self._serve, methods=[method], name=name_of(handler), include_in_schema=False
        )
        self.openapi_extra = access
        """Who may call it, in the same place and shape as on a REST route."""
        self.roles: list[str] = access["x-roles"]
        self._handler, self._form = handler, form

    async def _serve(self, request: Request) -> Response:
        request.scope["route"] = self  # for metrics and the log, as FastAPI does only for its own routes
        visit = Visit(request, self.name)
        try:
            await self._admit(visit)
            response = await self._answer(visit)
        except Unauthenticated:
            response = visit.ask_to_sign_in()
        except BrokerError as error:
            response = visit.refuse(error)
        except ClientDisconnect:
            response = Response(status_code=400)
        except Exception:
            log.exception("%s failed", self.name)
            response = visit.refuse(BrokerError("The broker failed. Its log has the cause."))
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    async def _admit(self, visit: Visit) -> None:
        request = visit.request
        if self.roles:
            visit.principal = await sessions.identify(visit.ctx, visit.session)
            if visit.who.role not in self.roles:
                needed = " or ".join(sorted(self.roles))
                raise Forbidden(f"This needs the role {needed}, and yours is {visit.who.role}.")
        documents.check({**request.query_params, **request.path_params})
        if request.method == "POST":
            _require_same_origin(request)
            visit.form, visit.files = await forms.read(request, self.openapi_extra["x-max-body-bytes"])
            if not self.roles:
                return
            # A form may take any time to arrive, and its session may have ended meanwhile.
            visit.principal = await sessions.identify(visit.ctx, visit.session)
            if not compare_digest(visit.form.pop("csrf", "").encode(), visit.csrf.encode()):
                raise Forbidden("This form is from an earlier session. Go back, reload, and send it again.")

    async def _answer(self, visit: Visit) -> Response:
        try:
            return await self._handler(visit, **visit.request.path_params)
        except BrokerError as error:
            if self._form is None:
                raise
            visit.error, visit.page = error, name_of(self._form)
            return await self._form(visit, **visit.request.path_params)


def _require_same_origin(request: Request) -> None:
    """SameSite counts another port of this host as the same site, and signing in has no CSRF token yet."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if site is None:  # browsers send it only to HTTPS and loopback addresses
        is_ours = origin is None or origin.partition("://")[2] == urlsplit(str(request.url)).netloc
    else:
        is_ours = site in ("same-origin", "none")
    if not is_ours:
        raise Forbidden("This form was sent from another site, so nothing was done.")


class Pages(list[Page]):
    def get(self, path: str, access: dict[str, Any]) -> Callable[[H], H]:
        return self._add("GET", path, access, None)

    def post(self, path: str, access: dict[str, Any], *, form: Handler | None = None) -> Callable[[H], H]:
        """A refusal is shown on the page `form`, with everything that was typed."""
        return self._add("POST", path, access, form)

    def _add(self, method: str, path: str, access: dict[str, Any], form: Handler | None) -> Callable[[H], H]:
        def register(handler: H) -> H:
            self.append(Page(method, path, handler, access, form))
            return handler

        return register

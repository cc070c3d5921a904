"""One request to the console: who makes it, what they sent, and the ways to answer."""

import json
import secrets
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from functools import cached_property
from http import HTTPStatus
from typing import Any
from urllib.parse import quote, urlencode

from cryptography.fernet import InvalidToken
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from api.admin import cookies
from api.admin.forms import Upload
from api.admin.rendering import templates
from broker.base.errors import BrokerError, Overloaded, Unauthenticated
from broker.db.idempotency import IdempotencyKey
from broker.domain.principal import Principal
from broker.runtime.context import Context

_NOTICE_LIFE = timedelta(minutes=1)
_MAX_NOTICE = 400


class Visit:
    def __init__(self, request: Request, page: str) -> None:
        self.request, self.page = request, page
        self.ctx: Context = request.state.ctx
        self.query: Mapping[str, str] = request.query_params
        self.session = cookies.read(request, "session")
        self.principal: Principal | None = None
        self.form: dict[str, str] = {}
        self.files: list[Upload] = []
        self.error: BrokerError | None = None
        """Why the form that was just sent was refused."""

    @property
    def who(self) -> Principal:
        if self.principal is None:
            raise Unauthenticated("Sign in first.")
        return self.principal

    @property
    def values(self) -> Mapping[str, str]:
        """What the page's fields hold: the form that was sent, over the address's query."""
        return {**self.query, **self.form}

    @property
    def csrf(self) -> str:
        return self.ctx.vault.fingerprint(f"csrf {self.session}".encode())

    @property
    def key(self) -> IdempotencyKey | None:
        """The same for a form that is sent twice, so that a double click reserves or renews once."""
        if not self.form.get("nonce"):
            return None
        sent = self.ctx.vault.fingerprint(json.dumps([self.request.url.path, self.form]).encode())
        return IdempotencyKey.of(self.who.name, f"console {sent}", sent)

    @property
    def is_refresh(self) -> bool:
        """The page's script is asking, to bring what is on screen up to date."""
        return "x-refresh" in self.request.headers

    @property
    def faults(self) -> dict[str, str]:
        """What is wrong with each field."""
        errors = self.error.facts.get("errors", []) if self.error else []
        return {fault["field"]: fault["message"] for fault in errors}

    def url(self, page: str, /, **parameters: object) -> str:
        """The address of a page. What its path does not take goes into the query, unless it is empty."""
        route = self._routes[page]
        in_path = {name: quote(str(parameters.pop(name)), safe="") for name in route.param_convertors}
        query = urlencode({name: value for name, value in parameters.items() if value not in (None, "")})
        return f"{route.path_format.format(**in_path)}{'?' if query else ''}{query}"

    def here(self, **changes: object) -> str:
        """This page's address, with some of its query changed."""
        return self.url(self.page, **{**self.query, **changes, **self.request.path_params})

    def may(self, page: str) -> bool:
        """Templates ask this, so that what is shown follows from the routes' own roles."""
        return self.principal is not None and self.principal.role in self._routes[page].roles

    def render(self, template: str, /, **context: Any) -> Response:
        notice = "" if self.is_refresh else cookies.read(self.request, "notice")
        text = templates.get_template(template).render(
            visit=self,
            url=self.url,
            may=self.may,
            currency=self.ctx.settings.currency,
            nonce=secrets.token_urlsafe(12),
            notice=self._open(notice),
            **context,
        )
        response = HTMLResponse(text, self.error.status if self.error else 200)
        if isinstance(self.error, Overloaded):
            response.headers["Retry-After"] = "1"
        if notice:
            cookies.clear(self.request, response, "notice")
        return response

    def go(self, page: str, notice: str = "", /, **parameters: object) -> Response:
        """Send the browser on, with a line that says what was done."""
        response = RedirectResponse(self.url(page, **parameters), 303)
        if notice:
            sealed = self.ctx.vault.seal(f"notice {notice[:_MAX_NOTICE]}")
            cookies.write(self.request, response, "notice", sealed, _NOTICE_LIFE)
        return response

    def refuse(self, error: BrokerError) -> Response:
        self.error = error
        return self.render("refusal.html", phrase=HTTPStatus(error.status).phrase)

    def ask_to_sign_in(self) -> Response:
        if self.is_refresh:
            return Response(status_code=401)
        wanted = self.here() if self.request.method == "GET" and self.page != "overview.show" else None
        return self.go("signin.form", next=wanted, ended="1" if self.session else None)

    @cached_property
    def _routes(self) -> dict[str, Any]:
        return {route.name: route for route in self.request.app.routes if hasattr(route, "roles")}

    def _open(self, sealed: str) -> str:
        # The vault seals real secrets too. The prefix keeps this from ever opening one of those.
        with suppress(InvalidToken, ValueError):
            kind, _, text = self.ctx.vault.open(sealed).partition(" ")
            return text if kind == "notice" else ""
        return ""

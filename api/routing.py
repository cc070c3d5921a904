"""What every route has in common: who may call it, and what input gets as far as its handler."""

import re
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from functools import cached_property
from time import monotonic
from typing import Annotated, Any, Generic, TypeVar, get_origin

import orjson
from fastapi import APIRouter, Body, Depends, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field
from starlette.requests import ClientDisconnect

from api import binding, problems
from broker.auth import tokens
from broker.base import documents
from broker.base.errors import BrokerError, Forbidden, InvalidRequest, TooLarge
from broker.base.names import printable
from broker.base.schema import GenericModel, Model
from broker.db.idempotency import IdempotencyKey
from broker.db.paging import DEFAULT_LIMIT, MAX_LIMIT, Page, PageRequest
from broker.domain.principal import Principal, Role
from broker.runtime.context import Context

T = TypeVar("T")
V = TypeVar("V", bound=BaseModel)

MAX_BODY_BYTES = 2**20
_SLOW_BODY_SECONDS = 0.1
"""After a body that took longer, its token is checked again: it may have been revoked meanwhile."""
_is_key = re.compile(r"[ -~]{1,255}").fullmatch
_KEY_PARAMETER = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "A repeat with the same key gets the first result, for 24 hours or more.",
    "schema": {"type": "string", "pattern": "^[ -~]{1,255}$"},
}


def _access(*roles: Role, max_body: int = MAX_BODY_BYTES) -> dict[str, Any]:
    """A route's `openapi_extra`. The guard reads it from there, so the document always shows the rule."""
    return {
        "x-roles": [role.value for role in roles],
        "x-max-body-bytes": max_body,
        "security": [{"bearer": []}],
    }


READERS = _access(Role.VIEWER, Role.USER, Role.ADMIN)
USERS = _access(Role.USER, Role.ADMIN)
ADMINS = _access(Role.ADMIN)
ADMINS_IN_BULK = _access(Role.ADMIN, max_body=32 * 2**20)
PEERS = _access(Role.PEER, Role.ADMIN)
ANYONE: dict[str, Any] = {"x-roles": [], "x-max-body-bytes": 0}


@dataclass(frozen=True, slots=True)
class Caller:
    ctx: Context
    who: Principal
    key: IdempotencyKey | None


async def _read_body(request: Request, limit: int) -> Any:
    """Whatever its Content-Type, a body is JSON: `curl -d` calls it a form."""
    body = bytearray()
    declared = request.headers.get("content-length", "")
    if not (declared.isdigit() and int(declared) > limit):
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                break
        else:
            return documents.read_json(bytes(body)) if body else None
    raise TooLarge(f"The body is larger than {limit:,} bytes. Send it in smaller parts.")


Call = Annotated[Caller, Depends(lambda: None)]
"""The guard supplies it. `Depends` only keeps it out of the OpenAPI document."""


async def bearer(ctx: Context, request: Request) -> Principal:
    return await tokens.authenticate(ctx, tokens.presented(request.headers.get("authorization", "")))


class GuardedRoute(APIRoute):
    """Authorises before anything of the body is read, and refuses query parameters that the route lacks."""

    may_differ: frozenset[str] = frozenset()
    """Fields of a body, in lower case, in which a repeat under the same key may differ from the first."""

    @cached_property
    def respond(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        return self.get_route_handler()

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        access = self.openapi_extra or {}
        roles = frozenset(access["x-roles"])  # no route is open by omission
        parameters, has_body = self._query_names(), self.body_field is not None
        handle = binding.bind(self, parameters)

        async def guarded(request: Request) -> Response:
            try:
                if not roles:
                    return await handle(request, None, None)
                ctx: Context = request.scope["state"]["ctx"]
                who, body = await self.identify(ctx, request), None
                if who.role not in roles:
                    needed = " or ".join(sorted(roles))
                    raise Forbidden(f"This needs the role {needed}, and yours is {who.role}.")
                self.check_address(request, parameters)
                if request.method in ("POST", "PUT", "PATCH"):
                    began = monotonic()
                    body = await _read_body(request, access["x-max-body-bytes"])
                    if monotonic() - began > _SLOW_BODY_SECONDS:
                        who = await self.identify(ctx, request)
                if not has_body and body not in (None, {}):
                    raise InvalidRequest("This route takes no body.")
                return await handle(
                    request, Caller(ctx, who, _key(ctx, who, request, body, self.may_differ)), body
                )
            except RequestValidationError as error:
                return self.refuse(problems.invalid(error))
            except ClientDisconnect:
                return self.refuse(InvalidRequest("The body was cut short."))
            except BrokerError as error:
                return self.refuse(error)

        return guarded

    async def identify(self, ctx: Context, request: Request) -> Principal:
        return await bearer(ctx, request)

    def refuse(self, error: BrokerError) -> Response:
        return problems.refusal(error)

    def check_address(self, request: Request, known: dict[str, bool]) -> None:
        if request.scope["path_params"]:
            documents.check(request.path_params)
        if not request.scope["query_string"]:
            return
        for name, value in request.query_params.multi_items():
            if name not in known:
                options = f"This route takes {', '.join(known)}" if known else "This route takes none"
                raise InvalidRequest.at(printable(name[:80]), f"unknown query parameter. {options}")
            if not known[name] and len(request.query_params.getlist(name)) > 1:
                raise InvalidRequest.at(name, "is given twice")
            documents.check(value, name)

    def _query_names(self) -> dict[str, bool]:
        """Each query parameter, and whether it may be repeated."""
        models = [parameter.field_info.annotation for parameter in self.dependant.query_params]
        fields = [field for model in models if model for field in model.model_fields.values()]
        return {field.alias: get_origin(field.annotation) is list for field in fields}


def _key(
    ctx: Context, who: Principal, request: Request, body: Any, may_differ: frozenset[str]
) -> IdempotencyKey | None:
    text = request.headers.get("idempotency-key") if request.method == "POST" else None
    if text is None:
        return None
    if not _is_key(text):
        raise InvalidRequest.at("Idempotency-Key", "must be 1 to 255 printable ASCII characters")
    document = body or {}
    if may_differ and isinstance(document, dict):
        document = {name: value for name, value in document.items() if name.lower() not in may_differ}
    canonical = orjson.dumps([request.scope["path"], document], option=orjson.OPT_SORT_KEYS)
    return IdempotencyKey.of(who.name, text, ctx.vault.fingerprint(canonical))


class Router(APIRouter):
    """Gives each route the guard, the common error answers, and output with unset fields left out."""

    def __init__(self, prefix: str, tag: str, route_class: type[GuardedRoute] = GuardedRoute) -> None:
        super().__init__(prefix=prefix, tags=[tag], route_class=route_class)

    def add_api_route(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        extra, methods = options["openapi_extra"], set(options["methods"])
        statuses = [401, 403, 404, 422] if extra["x-roles"] else []
        statuses += [] if methods == {"GET"} else [409, 413]
        options["responses"] = problems.documented(*statuses, 503) | (options["responses"] or {})
        options["openapi_extra"] = extra | ({"parameters": [_KEY_PARAMETER]} if "POST" in methods else {})
        options["operation_id"] = endpoint.__name__
        super().add_api_route(path, endpoint, **{**options, "response_model_exclude_none": True})


class Paging(Model):
    limit: Annotated[int, Field(ge=1, le=MAX_LIMIT)] = DEFAULT_LIMIT
    cursor: Annotated[str, Field(max_length=1000)] | None = None
    """The `next` of the page before."""

    @property
    def window(self) -> PageRequest:
        return PageRequest(self.limit, self.cursor)


class Items(GenericModel, Generic[V]):
    items: list[V]
    next: Annotated[str | None, Field(description="Left out on the last page.")] = None

    @classmethod
    def of(cls, page: Page[T], view: Callable[[T], V]) -> "Items[V]":
        return cls.trusted(items=[view(item) for item in page.items], next=page.next)


def examples(**named: dict[str, Any]) -> Any:
    return Body(openapi_examples={name: {"value": value} for name, value in named.items()})

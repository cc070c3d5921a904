"""Every error is an RFC 9457 problem document with a stable code."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ConfigDict
from starlette.exceptions import HTTPException

from broker.base import schema
from broker.base.errors import BrokerError, Overloaded, Problem, Unauthenticated
from broker.base.schema import Model

MEDIA_TYPE = "application/problem+json"


class ProblemDocument(Model):
    """Further members give the facts, such as `errors` for bad input and `shortfall` for a refused claim."""

    model_config = ConfigDict(extra="allow")

    type: str
    title: str
    status: int
    code: str
    """Never changes, so programs can rely on it."""
    detail: str
    """What went wrong, and what to do about it."""


def respond(problem: Problem, status: int, headers: Mapping[str, str] | None = None) -> Response:
    document = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, **problem}
    return Response(orjson.dumps(document), status, headers, MEDIA_TYPE)


def refusal(error: BrokerError, status: int | None = None) -> Response:
    headers = {}
    if isinstance(error, Overloaded):
        headers["Retry-After"] = "1"
    if isinstance(error, Unauthenticated):
        headers["WWW-Authenticate"] = "Bearer"
    return respond(error.as_problem(), status or error.status, headers)


def crash() -> Response:
    return refusal(BrokerError("The broker failed. Its log has the cause."))


def invalid(error: RequestValidationError) -> BrokerError:
    # The first step of a location only says body, query, path or header.
    return schema.explain({**fault, "loc": fault["loc"][1:] or fault["loc"]} for fault in error.errors())


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/ProblemDocument"}}}
    return {status: {"description": HTTPStatus(status).phrase, "content": content} for status in statuses}


def install(app: FastAPI) -> None:
    """Handle what goes wrong outside a route. `api.routing` handles what goes wrong inside one."""

    @app.exception_handler(HTTPException)
    async def no_such_route(_: Request, error: HTTPException) -> Response:
        code = {404: "not-found", 405: "method-not-allowed", 413: "too-large"}.get(
            error.status_code, "invalid-request"
        )
        problem = {"code": code, "detail": f"{error.detail}. The routes are described at /docs."}
        return respond(problem, error.status_code, error.headers)

    @app.exception_handler(Exception)
    async def crashed(_: Request, __: Exception) -> Response:
        return crash()

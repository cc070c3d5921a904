"""Calls a route's function with its arguments, as FastAPI has declared and would validate them.

FastAPI works out anew for each request where every parameter comes from, which was the largest part of a
claim's profile. Our routes have few shapes, so here that is worked out once.
"""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import BaseModel

Handler = Callable[[Request, object, Any], Awaitable[Response]]
"""Takes the request, its caller and its body."""


@dataclass(slots=True)
class _Answer:
    """All that a route sets on its `response` parameter."""

    status_code: int
    headers: dict[str, str]


def bind(route: APIRoute, repeatable: Mapping[str, bool]) -> Handler:
    declared, function, usual_status = route.dependant, route.endpoint, route.status_code or 200
    callers = [dependency.name or "" for dependency in declared.dependencies]

    async def handle(request: Request, caller: object, body: Any) -> Response:
        arguments: dict[str, Any] = dict.fromkeys(callers, caller)
        faults: list[Any] = []

        def take(field: Any, value: Any, *where: str) -> None:
            if value is not None:
                arguments[field.name], found = field.validate(value, loc=where)
                faults.extend(found or ())
            elif field.field_info.is_required():
                faults.append({"type": "missing", "loc": where, "msg": ""})

        for field in declared.path_params:
            take(field, request.path_params[field.alias], "path", field.alias)
        for field in declared.header_params:
            take(field, request.headers.get(field.alias), "header", field.alias)
        for field in declared.query_params:
            given = request.query_params
            take(
                field,
                {name: given.getlist(name) if repeatable.get(name) else given[name] for name in given},
                "query",
            )
        for field in declared.body_params:
            take(field, body, "body")
        if faults:
            raise RequestValidationError(faults)
        answer = _Answer(usual_status, {})
        if declared.request_param_name:
            arguments[declared.request_param_name] = request
        if declared.response_param_name:
            arguments[declared.response_param_name] = answer

        result = await function(**arguments)
        if isinstance(result, Response):
            return result
        if not isinstance(result, BaseModel):
            return Response(None, answer.status_code, answer.headers)
        content = result.__pydantic_serializer__.to_json(result, exclude_none=True)
        return Response(content, answer.status_code, answer.headers, "application/json")

    return handle

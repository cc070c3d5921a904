"""Checks path and query parameters more strictly than FastAPI does.

FastAPI ignores an unknown query parameter and keeps the last value of a repeated one, so a misspelt filter
would silently return the wrong items. It also accepts text that the database cannot store, such as NUL.
`RestRoute` calls these checks for every route.
"""

from collections.abc import Iterator, Mapping
from typing import Annotated, get_args, get_origin

from fastapi import Query, Request
from fastapi.dependencies.models import Dependant
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from broker.base import documents
from broker.base.errors import InvalidRequest
from broker.base.names import printable

DeleteData = Annotated[
    bool,
    Query(
        alias="deleteData",
        description="deleteData deletes the contract's volumes now, and not after the seller's grace period.",
    ),
]


def check_text(request: Request) -> None:
    """Reject path and query parameters that the database could not store."""
    if request.path_params:
        documents.check(request.path_params)
    if request.scope["query_string"]:
        for name, value in request.query_params.multi_items():
            documents.check({name: value})


def check_query_names(request: Request, declared: Mapping[str, FieldInfo]) -> None:
    """Reject a query parameter that the route does not declare, or that repeats and is not a list."""
    if request.scope["query_string"]:
        for name in request.query_params:
            if name not in declared:
                hint = f"This route takes {', '.join(declared) or 'none'}"
                raise InvalidRequest.for_field(printable(name[:80]), f"unknown query parameter. {hint}")
            if len(request.query_params.getlist(name)) > 1 and not _is_list(declared[name]):
                raise InvalidRequest.for_field(name, "is given twice")


def declared_query_parameters(dependant: Dependant) -> Iterator[tuple[str, FieldInfo]]:
    """Yield the query parameters that a function declares, singly or as the fields of a model."""
    for parameter in dependant.query_params:
        annotation = parameter.field_info.annotation
        if isinstance(annotation, type) and issubclass(annotation, BaseModel):
            yield from ((field.alias or name, field) for name, field in annotation.model_fields.items())
        else:
            yield parameter.alias, parameter.field_info


def _is_list(field: FieldInfo) -> bool:
    return any(get_origin(option) is list for option in (field.annotation, *get_args(field.annotation)))

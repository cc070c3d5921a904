"""Keyset pagination. A cursor holds the sort key of the last row, so a late page is as fast as the first."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Generic, TypeVar

import orjson
from pydantic import AwareDatetime, Field, TypeAdapter
from sqlalchemy import Select, literal, select, tuple_

from broker.base.errors import InvalidRequest
from broker.db import Database
from broker.db.unit_of_work import Row

T = TypeVar("T")

DEFAULT_LIMIT = 50
MAX_LIMIT = 1000

_CURSOR_PARTS: dict[type, TypeAdapter[Any]] = {
    str: TypeAdapter(Annotated[str, Field(pattern=r"^[^\x00]*$")]),
    int: TypeAdapter(Annotated[int, Field(ge=0, lt=2**63)]),
    float: TypeAdapter(Annotated[float, Field(allow_inf_nan=False)]),
    datetime: TypeAdapter(Annotated[AwareDatetime, Field(gt="2000-01-01T00:00Z", lt="9000-01-01T00:00Z")]),
}


@dataclass(frozen=True)
class PageRequest:
    limit: int = DEFAULT_LIMIT
    cursor: str | None = None


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    next: str | None = None


def make_cursor(key: Sequence[object]) -> str:
    return base64.urlsafe_b64encode(orjson.dumps(list(key))).decode().rstrip("=")


def read_cursor(cursor: str, types: Sequence[type]) -> list[Any]:
    try:
        key = orjson.loads(base64.urlsafe_b64decode(cursor + "=="))
        return [_CURSOR_PARTS[type_].validate_python(part) for type_, part in zip(types, key, strict=True)]
    except (ValueError, TypeError):
        raise InvalidRequest.for_field("cursor", "is not the `next` of a page of this list") from None


def select_by(model: type[Row], **values: object) -> Select[Row]:
    """Select the rows whose columns have these values. A value of None matches any row."""
    return select(model).filter_by(**{name: value for name, value in values.items() if value is not None})


async def read(
    db: Database,
    query: Select[Row],
    request: PageRequest,
    *,
    by: Sequence[str] = ("created_at", "id"),
    descending: bool = True,
) -> Page[Row]:
    """Return one page of a `select(Model)`, by default newest first."""
    columns = [query.selected_columns[name] for name in by]
    if request.cursor:
        last = read_cursor(request.cursor, [column.type.python_type for column in columns])
        position = tuple_(*(literal(value, column.type) for value, column in zip(last, columns, strict=True)))
        query = query.where(tuple_(*columns) < position if descending else tuple_(*columns) > position)
    order = [column.desc() if descending else column.asc() for column in columns]
    rows = await db.all(query.order_by(*order).limit(request.limit + 1))
    if len(rows) <= request.limit:
        return Page(rows)
    return Page(rows[:-1], make_cursor([getattr(rows[-2], name) for name in by]))

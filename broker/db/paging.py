"""Lists are read a page at a time. A cursor holds the sort key of the last row, so no page is slower."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Generic, TypeVar

import orjson
from pydantic import AwareDatetime, Field, TypeAdapter
from sqlalchemy import Select, literal, select, tuple_

from broker.base.errors import InvalidRequest
from broker.db import Database, Record
from broker.db.unit_of_work import R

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


def read_cursor(cursor: str, kinds: Sequence[type]) -> list[Any]:
    try:
        key = orjson.loads(base64.urlsafe_b64decode(cursor + "=="))
        return [_CURSOR_PARTS[kind].validate_python(part) for kind, part in zip(kinds, key, strict=True)]
    except (ValueError, TypeError):
        raise InvalidRequest.at("cursor", "is not the `next` of a page of this list") from None


def matching(kind: type[Record], **equal: object) -> Select[Any]:
    """The rows whose columns have these values. None stands for any value."""
    return select(kind.table).where(
        *(kind.c[name] == value for name, value in equal.items() if value is not None)
    )


async def read(
    db: Database,
    kind: type[R],
    query: Select[Any],
    window: PageRequest,
    *,
    by: Sequence[str] = ("created_at", "id"),
    descending: bool = True,
) -> Page[R]:
    """One page of a query, newest first unless told otherwise."""
    columns = [kind.c[name] for name in by]
    if window.cursor:
        last = read_cursor(window.cursor, [getattr(c.type, "impl", c.type).python_type for c in columns])
        position = tuple_(*(literal(value, column.type) for value, column in zip(last, columns, strict=True)))
        query = query.where(tuple_(*columns) < position if descending else tuple_(*columns) > position)
    order = [column.desc() if descending else column.asc() for column in columns]
    records = await db.records(kind, query.order_by(*order).limit(window.limit + 1))
    if len(records) <= window.limit:
        return Page(records)
    return Page(records[:-1], make_cursor([getattr(records[-2], name) for name in by]))

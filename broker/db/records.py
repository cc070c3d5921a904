"""A record is a frozen dataclass that is also the definition of its table.

Changing one means putting a changed copy in the `Book`, which is what lets a refused claim be undone in
memory without disturbing the others of its group.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from functools import lru_cache
from types import NoneType, UnionType
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Self,
    Union,
    dataclass_transform,
    get_args,
    get_origin,
    get_type_hints,
)

from pydantic import BaseModel, TypeAdapter
from sqlalchemy import BigInteger, Boolean, Column, Double, ForeignKey, Integer, Table
from sqlalchemy.sql.base import ReadOnlyColumnCollection
from sqlalchemy.types import TypeEngine

from broker.db.columns import PLAIN_TEXT, Encoded, Timestamp, metadata
from broker.domain.amounts import RESOURCES, Amounts

Spread = Annotated[Amounts, "one column for each resource"]
"""Amounts that SQL must see, stored as `FIELD_cpu`, `FIELD_memory` and so on."""

Serial = Annotated[int, "numbered by the database"]

_SCALARS: dict[object, TypeEngine[Any]] = {
    str: PLAIN_TEXT,
    int: BigInteger(),
    float: Double(),
    bool: Boolean(),
    datetime: Timestamp(),
    Decimal: Encoded(str, Decimal),
    Amounts: Encoded(
        lru_cache(256)(lambda amounts: str(list(amounts))), lru_cache(256)(lambda t: Amounts(*json.loads(t)))
    ),
}


@dataclass_transform(frozen_default=True, kw_only_default=True)
class _Frozen:
    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)


class Record(_Frozen):
    """Subclass it with `table="name"`. The field `id` is the primary key."""

    table: ClassVar[Table]
    c: ClassVar[ReadOnlyColumnCollection[str, Column[Any]]]
    _spread: ClassVar[dict[str, list[str]]]
    _names: ClassVar[list[str]]

    def __init_subclass__(cls, table: str | None = None) -> None:
        super().__init_subclass__()
        if table is None:
            return
        hints = get_type_hints(cls, include_extras=True)
        fields = {name: hint for name, hint in hints.items() if get_origin(hint) is not ClassVar}
        cls._spread = {
            name: [f"{name}_{resource}" for resource in RESOURCES]
            for name, hint in fields.items()
            if hint == Spread
        }
        cls._names = [name for name in fields if name not in cls._spread]
        columns = [_column(name, fields[name]) for name in cls._names]
        columns += [_column(name, int) for names in cls._spread.values() for name in names]
        cls.table = Table(table, metadata, *columns, sqlite_autoincrement=fields["id"] == Serial)
        cls.c = cls.table.c

    @classmethod
    def from_row(cls, row: Sequence[Any], start: int = 0) -> Self:
        """Read the table's columns, which begin at `start` in the row of a join."""
        end = start + len(cls._names)
        record = object.__new__(cls)
        values = record.__dict__
        values.update(zip(cls._names, row[start:end], strict=True))
        for name in cls._spread:
            start, end = end, end + len(RESOURCES)
            values[name] = tuple.__new__(Amounts, row[start:end])
        return record

    def differences(self, other: "Record") -> list[str]:
        """The columns that may differ from those of the record that this one was copied from."""
        theirs = other.__dict__
        changed = [
            name for name, value in self.__dict__.items() if value is not theirs[name] and name != "id"
        ]
        return [column for name in changed for column in self._spread.get(name, (name,))]

    def to_row(self) -> dict[str, Any]:
        row = self.__dict__.copy()
        for name, columns in self._spread.items():
            row.update(zip(columns, row.pop(name), strict=True))
        return row


if TYPE_CHECKING:
    from dataclasses import replace as replace
else:

    def replace(record: Record, /, **changes: Any) -> Record:
        """`dataclasses.replace`, at a tenth of its cost. mypy checks the fields as it does for that one."""
        copy = object.__new__(type(record))
        copy.__dict__.update(record.__dict__, **changes)
        return copy


def _column(name: str, hint: Any) -> Column[Any]:
    if hint == Serial:
        return Column(name, BigInteger().with_variant(Integer(), "sqlite"), primary_key=True)
    nullable = get_origin(hint) in (Union, UnionType) and NoneType in get_args(hint)
    if nullable:
        hint = next(option for option in get_args(hint) if option is not NoneType)
    references = [ForeignKey(mark.target) for mark in get_args(hint) if isinstance(mark, References)]
    kind = _column_type(str if references else hint)
    return Column(name, kind, *references, nullable=nullable, primary_key=name == "id")


@dataclass(frozen=True)
class References:
    """Marks a text field as a foreign key: `Annotated[str, References("pools.id")]`."""

    target: str


def _column_type(hint: Any) -> TypeEngine[Any]:
    if hint in _SCALARS:
        return _SCALARS[hint]
    is_class = isinstance(hint, type) and get_origin(hint) is None
    if is_class and issubclass(hint, StrEnum):
        return Encoded(str, hint)
    adapter = TypeAdapter(hint)
    decode: Any = adapter.validate_json
    if is_class and issubclass(hint, BaseModel):
        decode = lru_cache(maxsize=2048)(decode)  # models are frozen, and every claim reads its offer
    return Encoded(lambda value: adapter.dump_json(value, exclude_none=True).decode(), decode)

"""Column types and SQL constructs that behave the same on SQLite and PostgreSQL."""

import json
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    Boolean,
    ColumnElement,
    DateTime,
    Dialect,
    Index,
    Integer,
    MetaData,
    SelectBase,
    Text,
    TypeDecorator,
    bindparam,
)
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import TypeEngine

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pk",
        "fk": "%(table_name)s_%(column_0_name)s_fk",
        "ck": "%(table_name)s_%(constraint_name)s",
    }
)

# Byte order on both engines, so that ids sort as they do in Python whatever the server's locale is.
PLAIN_TEXT = Text().with_variant(Text(collation="C"), "postgresql")


class Timestamp(TypeDecorator[datetime]):
    """Always in UTC. SQLite stores no zone, so it is put back on reading."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value and not value.tzinfo else value


class Encoded(TypeDecorator[Any]):
    """A value stored as text."""

    impl = Text
    cache_ok = True

    def __init__(self, encode: Callable[[Any], str], decode: Callable[[str], Any]) -> None:
        super().__init__()
        self.encode, self.decode = encode, decode

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else self.encode(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else self.decode(value)


class _TextList(TypeDecorator[Iterable[str]]):
    impl = Text
    cache_ok = True

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[Any]:
        return ARRAY(Text()) if dialect.name == "postgresql" else Text()

    def process_bind_param(self, value: Iterable[str] | None, dialect: Dialect) -> Any:
        return list(value or ()) if dialect.name == "postgresql" else json.dumps(list(value or ()))


class Now(FunctionElement[datetime]):
    """The database's clock, which every deadline goes by."""

    type = Timestamp()
    inherit_cache = True


class Greatest(FunctionElement[Any]):
    """The largest of two or more values, none of them NULL."""

    inherit_cache = True


class Least(FunctionElement[Any]):
    inherit_cache = True


class Position(FunctionElement[int]):
    """Where the second text starts in the first, or 0. Unlike LIKE, it minds case and has no wildcards."""

    type = Integer()
    inherit_cache = True


class _Among(FunctionElement[bool]):
    type = Boolean()
    inherit_cache = True


class _AmongRows(FunctionElement[bool]):
    type = Boolean()
    inherit_cache = True


def among_rows(column: ColumnElement[str], query: SelectBase) -> ColumnElement[bool]:
    """`column IN query`, written so that the query runs first and the column's index is then used."""
    return _AmongRows(column, query.scalar_subquery()).as_comparison(1, 2)


def among(column: ColumnElement[str], values: Iterable[str] | str) -> ColumnElement[bool]:
    """`column IN values` as one parameter, so any number of values share a prepared statement.

    Given a name in place of the values, it stands for the parameter of that name.
    """
    named = isinstance(values, str)
    listed = bindparam(str(values), type_=_TextList()) if named else bindparam(None, values, _TextList())
    return _Among(column, listed).as_comparison(1, 2)


def of_peer(candidate: ColumnElement[str], peer: ColumnElement[str] | str) -> ColumnElement[bool]:
    """Whether a candidate's id starts with `PEER.`, as a range that an index can serve."""
    return (candidate >= peer + ".") & (candidate < peer + "/")


def sparse_index(name: str, column: ColumnElement[Any], where: ColumnElement[bool] | None = None) -> None:
    """Index only the rows that match `where`, by default those in which the column is set."""
    condition = column.is_not(None) if where is None else where
    Index(name, column, postgresql_where=condition, sqlite_where=condition)


def _spell(construct: type[FunctionElement[Any]], **templates: str) -> None:
    """Teach each dialect a construct. `{all}` is its arguments, and `{0}`, `{1}` each of them."""
    for dialect, template in templates.items():

        def render(element: Any, compiler: SQLCompiler, template: str = template, **options: Any) -> str:
            arguments = [compiler.process(clause, **options) for clause in element.clauses]
            return template.format(*arguments, all=", ".join(arguments))

        compiles(construct, dialect)(render)


# Not now(), which stands still from BEGIN on, however long the transaction then waits for a lock.
_spell(Now, postgresql="statement_timestamp()", sqlite="strftime('%Y-%m-%d %H:%M:%f000', 'now')")
_spell(Greatest, postgresql="greatest({all})", sqlite="max({all})")
_spell(Least, postgresql="least({all})", sqlite="min({all})")
_spell(Position, postgresql="strpos({all})", sqlite="instr({all})")
_spell(_Among, postgresql="{0} = ANY({1})", sqlite="{0} IN (SELECT value FROM json_each({1}))")
_spell(_AmongRows, postgresql="{0} = ANY(ARRAY{1})", sqlite="{0} IN {1}")

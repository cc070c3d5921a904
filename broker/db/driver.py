"""The hot paths' way to the database: statements compiled once, and run on the driver's own connection.

SQLAlchemy still compiles the queries and owns the pool. Going round its execution saves most of their CPU.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import Dialect, Select
from sqlalchemy.ext.asyncio import AsyncConnection

from broker.db.columns import Encoded

Convert = Callable[[Any], Any]
Rows = Sequence[Sequence[Any]]


class Driver:
    def __init__(self, connection: AsyncConnection) -> None:
        assert connection.sync_connection is not None
        self.dialect = connection.dialect
        self.is_sqlite = self.dialect.name == "sqlite"
        self._connection = connection
        self._raw: Any = connection.sync_connection.connection.driver_connection

    async def run(self, sql: str, values: Sequence[Any] = ()) -> Rows:
        """On PostgreSQL, `sql` may be several statements if it has no values and returns nothing."""
        try:
            if self.is_sqlite:
                rows: Rows = await self._raw.execute_fetchall(sql, values)
            elif values:
                rows = await self._raw.fetch(sql, *values)
            else:
                rows = await self._raw.execute(sql) and ()
        except Exception:
            if not self.is_sqlite and self._raw.is_closed():
                # Fails too, and that is how SQLAlchemy learns to replace its pool's connections.
                await self._connection.exec_driver_sql("SELECT 1")
            raise
        return rows

    async def run_many(self, sql: str, rows: Rows) -> None:
        await self._raw.executemany(sql, rows)


class _Compiled(NamedTuple):
    sql: str
    parameters: Sequence[tuple[str, Any, Convert | None]]
    """Each one's name, its value unless another is given, and its conversion."""
    readers: list[tuple[int, Convert]]

    def bind(self, values: Mapping[str, Any]) -> list[Any]:
        return [
            convert(values.get(key, default)) if convert else values.get(key, default)
            for key, default, convert in self.parameters
        ]

    def read(self, rows: Rows) -> Rows:
        if not self.readers:
            return rows
        converted = [list(row) for row in rows]
        for row in converted:
            for index, read in self.readers:
                if row[index] is not None:
                    row[index] = read(row[index])
        return converted


class Prepared:
    """A query with parameters, for a module to build once. Its rows are plain sequences."""

    def __init__(self, query: Select[*tuple[Any, ...]]) -> None:
        self._query = query
        self._by_dialect: dict[str, _Compiled] = {}

    async def rows(self, driver: Driver, values: Mapping[str, Any]) -> Rows:
        compiled = self.compiled(driver.dialect)
        return compiled.read(await driver.run(compiled.sql, compiled.bind(values)))

    def compiled(self, dialect: Dialect) -> _Compiled:
        if dialect.name not in self._by_dialect:
            self._by_dialect[dialect.name] = self._compile(dialect)
        return self._by_dialect[dialect.name]

    def _compile(self, dialect: Dialect) -> _Compiled:
        compiled = self._query.compile(dialect=dialect)
        binds = [(name, compiled.binds[name]) for name in compiled.positiontup or ()]
        if not binds:
            raise TypeError("A prepared query needs a parameter")
        parameters = [
            (name, b.value, b.type.dialect_impl(dialect).bind_processor(dialect)) for name, b in binds
        ]
        readers = []
        for index, column in enumerate(self._query.selected_columns):
            kind = column.type
            if isinstance(kind, Encoded):
                readers.append((index, kind.decode))
            # asyncpg gives all others as they are wanted, and SQLite has neither times nor booleans.
            elif dialect.name == "sqlite" and (
                read := kind.dialect_impl(dialect).result_processor(dialect, None)
            ):
                readers.append((index, read))
        return _Compiled(compiled.string, parameters, readers)


Question = tuple[Prepared, Mapping[str, Any]]


async def together(driver: Driver, questions: Sequence[Question]) -> list[Rows]:
    """The rows of each query. They run in order, and on PostgreSQL as one statement, with one snapshot."""
    if driver.is_sqlite or len(questions) < 2:
        return [await query.rows(driver, values) for query, values in questions]
    parts, given = [], []
    for query, values in questions:
        parts.append(query.compiled(driver.dialect))
        given += parts[-1].bind(values)
    (row,) = await driver.run(_joined(*((part.sql, len(part.parameters)) for part in parts)), given)
    return [part.read(rows) for part, rows in zip(parts, row, strict=True)]


@lru_cache(maxsize=512)
def _joined(*parts: tuple[str, int]) -> str:
    """One row with an array of records for each query, whose parameters are numbered on from the last's."""
    columns, used = [], 0
    for sql, parameters in parts:
        pieces = re.split(r"(?<=\$)(\d+)", sql)
        pieces[1::2] = [str(int(number) + used) for number in pieces[1::2]]
        columns.append(f"ARRAY(SELECT ROW(q.*) FROM ({''.join(pieces)}) q)")
        used += parameters
    return f"SELECT {', '.join(columns)}"

"""Writes a transaction's rows: with one statement on PostgreSQL, and one for each table on SQLite."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Dialect, Table

from broker.db.columns import Encoded
from broker.db.driver import Convert, Driver


class Write(NamedTuple):
    """An insert of these columns, or an update of them by id."""

    table: Table
    columns: tuple[str, ...]
    is_update: bool


Batch = tuple[Write, list[dict[str, Any]]]


async def write(driver: Driver, batches: Sequence[Batch]) -> None:
    """The batches come in the order of their foreign keys."""
    if driver.is_sqlite:
        for one, rows in batches:
            sql, converters = _for_sqlite(one, driver.dialect)
            values = [
                [convert(row[name]) if convert else row[name] for name, convert in converters] for row in rows
            ]
            await driver.run_many(sql, values)
    elif batches:
        sql = _for_postgres(tuple(one for one, _ in batches))
        await driver.run(sql, [_as_json(one, rows) for one, rows in batches])


def _quoted(names: Sequence[str], pattern: str = '"{0}"') -> str:
    return ", ".join(map(pattern.format, names))


@lru_cache(maxsize=512)
def _for_sqlite(one: Write, dialect: Dialect) -> tuple[str, list[tuple[str, Convert | None]]]:
    table, columns, is_update = one
    if is_update:
        assignments = _quoted(columns, '"{0}" = ?')
        sql, columns = f"UPDATE {table.name} SET {assignments} WHERE id = ?", (*columns, "id")
    else:
        sql = f"INSERT INTO {table.name} ({_quoted(columns)}) VALUES ({_quoted(columns, '?')})"
    return sql, [(name, table.c[name].type.dialect_impl(dialect).bind_processor(dialect)) for name in columns]


@lru_cache(maxsize=512)
def _for_postgres(writes: tuple[Write, ...]) -> str:
    """Each table's rows travel as one JSON array. Foreign keys are checked when the whole statement ends."""
    parts = []
    for number, (table, columns, is_update) in enumerate(writes, 1):
        rows = f"json_populate_recordset(NULL::{table.name}, ${number}::text::json)"
        if is_update:
            assignments = _quoted(columns, '"{0}" = new."{0}"')
            # The second condition is redundant. It keeps the planner from joining with the whole table.
            found = f"{table.name}.id = new.id AND {table.name}.id = ANY(ARRAY(SELECT id FROM r{number}))"
            parts += [f"r{number} AS (SELECT id, {_quoted(columns)} FROM {rows})"]
            parts += [
                f"w{number} AS (UPDATE {table.name} SET {assignments} FROM r{number} new WHERE {found})"
            ]
        else:
            names = _quoted(columns)
            parts += [f"w{number} AS (INSERT INTO {table.name} ({names}) SELECT {names} FROM {rows})"]
    return f"WITH {', '.join(parts)} SELECT"


@lru_cache(maxsize=512)
def _encoders(one: Write) -> list[tuple[str, Convert]]:
    kinds = ((name, one.table.c[name].type) for name in one.columns)
    return [(name, kind.encode) for name, kind in kinds if isinstance(kind, Encoded)]


def _as_json(one: Write, rows: list[dict[str, Any]]) -> str:
    if one.is_update:
        rows = [{name: row[name] for name in ("id", *one.columns)} for row in rows]
    for name, encode in _encoders(one):
        for row in rows:
            if row[name] is not None:
                row[name] = encode(row[name])
    return orjson.dumps(rows).decode()

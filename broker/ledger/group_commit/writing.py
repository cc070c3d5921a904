"""Writes a group's changes: with one statement on PostgreSQL, and with one for each table on SQLite."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from operator import attrgetter
from typing import Any, Literal, NamedTuple

import orjson
from sqlalchemy import Dialect, TypeDecorator

from broker.db import Base
from broker.db.prepared import Converter, RawConnection
from broker.ledger.group_commit.model_info import ModelInfo, model_info
from broker.ledger.group_commit.unit_of_work import Changes


class _Write(NamedTuple):
    """One kind of write to one table. An update or a delete finds its rows by their primary key."""

    action: Literal["insert", "update", "delete"]
    info: ModelInfo
    columns: tuple[str, ...]

    @property
    def parameters(self) -> tuple[str, ...]:
        return self.columns if self.action == "insert" else self.columns + self.info.primary_key


async def write(raw: RawConnection, changes: Changes) -> None:
    """Foreign keys are checked at commit, so the order of the writes does not matter."""
    batches = _batches(changes)
    values = [_values(write, rows, raw.dialect) for write, rows in batches.items()]
    if raw.is_sqlite:
        for write, rows in zip(batches, values, strict=True):
            await raw.run_many(_sqlite_statement(write), rows)
    elif batches:
        documents = [_as_json(write, rows) for write, rows in zip(batches, values, strict=True)]
        await raw.run(_postgres_statement(tuple(batches)), documents)


def _batches(changes: Changes) -> dict[_Write, list[Base]]:
    batches = {}
    for info, rows in _by_table(changes.inserts).items():
        generated = info.table.autoincrement_column
        columns = tuple(name for name in info.columns if generated is None or name != generated.key)
        batches[_Write("insert", info, columns)] = rows
    changed: dict[type[Base], set[str]] = defaultdict(set)
    for row, names in changes.updates:
        changed[type(row)].update(names)
    for info, rows in _by_table(row for row, _ in changes.updates).items():
        batches[_Write("update", info, tuple(sorted(changed[info.model] - set(info.primary_key))))] = rows
    for info, rows in _by_table(changes.deletes).items():
        batches[_Write("delete", info, ())] = rows
    return batches


def _by_table(rows: Iterable[Base]) -> dict[ModelInfo, list[Base]]:
    """The tables are sorted, so that equal groups give the same statement, which is prepared once."""
    by_model = defaultdict(list)
    for row in rows:
        by_model[type(row)].append(row)
    return {model_info(model): by_model[model] for model in sorted(by_model, key=attrgetter("__tablename__"))}


def _values(write: _Write, rows: list[Base], dialect: Dialect) -> list[list[Any]]:
    names, converters = write.parameters, _converters(write, dialect)
    values = [list(map(write.info.values_of(row).__getitem__, names)) for row in rows]
    for index, convert in converters:
        for row in values:
            row[index] = convert(row[index])
    return values


@lru_cache(maxsize=512)
def _converters(write: _Write, dialect: Dialect) -> list[tuple[int, Converter]]:
    converters: list[tuple[int, Converter]] = []
    for index, name in enumerate(write.parameters):
        column_type = write.info.table.c[name].type
        if dialect.name == "sqlite":
            if convert := column_type.dialect_impl(dialect).bind_processor(dialect):
                converters.append((index, convert))
        elif isinstance(column_type, TypeDecorator):  # orjson converts the values of all other types
            converters.append((index, partial(column_type.process_bind_param, dialect=dialect)))
    return converters


def _as_json(write: _Write, rows: list[list[Any]]) -> str:
    names = write.parameters
    return orjson.dumps([dict(zip(names, row, strict=True)) for row in rows], default=str).decode()


def _each(pattern: str, names: Sequence[str], separator: str = ", ") -> str:
    return separator.join(pattern.format(f'"{name}"') for name in names)


@lru_cache(maxsize=512)
def _sqlite_statement(write: _Write) -> str:
    table, columns = write.info.table.name, write.columns
    where = _each("{0} = ?", write.info.primary_key, " AND ")
    match write.action:
        case "insert":
            return f"INSERT INTO {table} ({_each('{0}', columns)}) VALUES ({_each('?', columns)})"
        case "update":
            return f"UPDATE {table} SET {_each('{0} = ?', columns)} WHERE {where}"
        case "delete":
            return f"DELETE FROM {table} WHERE {where}"


@lru_cache(maxsize=512)
def _postgres_statement(writes: tuple[_Write, ...]) -> str:
    """Each write is a common table expression, and takes its rows as one JSON array."""
    parts = []
    for number, write in enumerate(writes, 1):
        table, key, names = write.info.table.name, write.info.primary_key, _each("{0}", write.parameters)
        rows = f"SELECT {names} FROM json_populate_recordset(NULL::{table}, ${number}::text::json)"
        if write.action == "insert":
            parts.append(f"w{number} AS (INSERT INTO {table} ({names}) {rows})")
            continue
        # The second condition is redundant. It keeps the planner from joining with the whole table.
        where = _each("old.{0} = new.{0}", key, " AND ")
        where += f' AND old."{key[0]}" = ANY(ARRAY(SELECT "{key[0]}" FROM r{number}))'
        if write.action == "update":
            change = f"UPDATE {table} old SET {_each('{0} = new.{0}', write.columns)} FROM"
        else:
            change = f"DELETE FROM {table} old USING"
        parts += [f"r{number} AS ({rows})", f"w{number} AS ({change} r{number} new WHERE {where})"]
    return f"WITH {', '.join(parts)} SELECT"

"""Replaces tables with new ones, and copies their rows in batches.

A batch is a range of ids. Neither the memory that the migration needs nor the time of a statement that copies
rows grows with the table, so a large one stays far from PostgreSQL's command timeout.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa
from alembic import op

from migration_0002 import schema

BATCH_SIZE = 2000

OldTables = Mapping[str, sa.Table]
"""The tables of release 0.1.0, by the names that they had there."""
Row = Mapping[Any, Any]
Converted = Iterable[tuple[sa.Table, dict[str, Any]]]
"""The new rows that one old row becomes, each with its table and the values that differ from the old row."""

# A table comes before those that it refers to, which is the order in which they can be dropped.
_REPLACED = (
    "reservations",
    "allocations",
    "sales",
    "contracts",
    "holds",
    "flavors",
    "candidates",
    "pools",
    "accounts",
    "discoveries",
    "events",
    "facts",
    "handovers",
    "namespace_limits",
    "peers",
    "receipts",
    "solvers",
    "tokens",
)


def is_postgresql() -> bool:
    return op.get_bind().dialect.name == "postgresql"


@contextmanager
def replacing_tables() -> Iterator[OldTables]:
    """Create the new tables, yield the old ones to fill them from, and then drop those."""
    connection = op.get_bind()
    old = {name: _set_aside(name) for name in _REPLACED}
    if is_postgresql():
        op.execute("ALTER SEQUENCE events_id_seq RENAME TO old_events_id_seq")
    schema.metadata.create_all(connection, checkfirst=False)
    if is_postgresql():
        # Otherwise COMMIT would check every foreign key of every row, in one statement.
        op.execute("SET CONSTRAINTS ALL IMMEDIATE")
    yield old
    for table in old.values():
        table.drop(connection)
    if is_postgresql():
        op.execute("SET CONSTRAINTS ALL DEFERRED")
        _analyze_large_tables()


def convert_rows(
    source: sa.Table, convert: Callable[[Row], Converted], query: sa.Select[*tuple[Any, ...]] | None = None
) -> None:
    """Insert what `convert` makes of each row. A column that it leaves out gets the old column of that name.

    `query` replaces `select(source)`, for a conversion that needs columns of another table.
    """
    connection = op.get_bind()
    for in_batch in _batches(source):
        inserts: dict[sa.Table, list[dict[str, Any]]] = defaultdict(list)
        for row in connection.execute(
            (sa.select(source) if query is None else query).where(in_batch)
        ).mappings():
            for table, changed in convert(row):
                inserts[table].append(
                    {name: changed[name] if name in changed else row[name] for name in _NAMES[table]}
                )
        for table in schema.metadata.sorted_tables:
            if table in inserts:
                connection.execute(table.insert(), inserts[table])


def copy_rows(source: sa.Table, target: sa.Table, **changed: sa.ColumnElement[Any]) -> None:
    """Copy rows within the database. A column that is not in `changed` gets the old column of that name."""
    names = _NAMES[target]
    values = [changed[name] if name in changed else source.c[name] for name in names]
    for in_batch in _batches(source):
        op.execute(target.insert().from_select(names, sa.select(*values).where(in_batch)))


def distinct_values(column: sa.Column[Any]) -> Iterator[Any]:
    """Yield each value other than NULL at least once."""
    for in_batch in _batches(column.table):
        yield from op.get_bind().scalars(sa.select(column).distinct().where(in_batch, column.is_not(None)))


def insert_rows(table: sa.Table, rows: list[dict[str, Any]]) -> None:
    for start in range(0, len(rows), BATCH_SIZE):
        op.get_bind().execute(table.insert(), rows[start : start + BATCH_SIZE])


_NAMES = {table: table.c.keys() for table in schema.metadata.tables.values()}


def _batches(table: sa.Table) -> Iterator[sa.ColumnElement[bool]]:
    """Yield conditions that each select up to `BATCH_SIZE` rows, and together select every row once."""
    id = table.c.id
    remaining: sa.ColumnElement[bool] = sa.true()
    while True:
        ids = sa.select(id).where(remaining).order_by(id).limit(BATCH_SIZE).subquery()
        first, last = op.get_bind().execute(sa.select(sa.func.min(ids.c.id), sa.func.max(ids.c.id))).one()
        if first is None:
            return
        yield (id >= first) & (id <= last)
        remaining = id > last


def _set_aside(name: str) -> sa.Table:
    """Rename a table, and free the names of its indexes for the table that replaces it."""
    connection = op.get_bind()
    op.rename_table(name, f"old_{name}")
    if is_postgresql():
        op.execute(f"ALTER INDEX {name}_pk RENAME TO old_{name}_pk")
    table = sa.Table(f"old_{name}", sa.MetaData(), autoload_with=connection, resolve_fks=False)
    for index in table.indexes:
        index.drop(connection)
    return table


def _analyze_large_tables() -> None:
    """Give the planner statistics. Those of a small table would only mislead it as the table grows."""
    for table in schema.metadata.sorted_tables:
        if op.get_bind().scalar(sa.select(1).select_from(table).offset(BATCH_SIZE).limit(1)):
            op.execute(f"ANALYZE {table.name}")

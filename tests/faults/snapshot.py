"""Reads a broker's rows with plain SQL, so that a bug in the product cannot hide them from the checker."""

import contextlib
import sqlite3
from collections import defaultdict
from datetime import UTC, datetime
from types import SimpleNamespace

import asyncpg

_TABLES = {
    "pools": "SELECT * FROM pools",
    "holds": "SELECT * FROM holds",
    "contracts": """SELECT id, side, phase, buyer, seller, candidate, flavor, hold, "transaction",
        seller_contract, resources, price, expires_at, end_reason, created_at, ended_at FROM contracts""",
    "reservations": """SELECT id, phase, solver_id, candidate, hold, "transaction", contract, intent
        FROM reservations""",
}
_GRANTS = """SELECT subject, type, candidate, at FROM events WHERE candidate LIKE 'local.%' AND type IN
    ('sale.held', 'sale.renewed', 'reservation.held', 'reservation.renewed', 'reservation.purchased')
    ORDER BY at, id"""


async def query(database, statement):
    """Return the rows as objects, with times in seconds since the epoch."""
    if database.startswith("sqlite"):
        with (
            contextlib.closing(sqlite3.connect(database.removeprefix("sqlite:///"))) as connection,
            connection,
        ):
            connection.row_factory = sqlite3.Row
            return [_to_namespace(row) for row in connection.execute(statement)]
    connection = await asyncpg.connect(database)
    try:
        return [_to_namespace(row) for row in await connection.fetch(statement)]
    finally:
        await connection.close()


async def read(database):
    """Return each table by id, and in `grants` the times when each local hold was made or renewed."""
    tables = {name: {row.id: row for row in await query(database, sql)} for name, sql in _TABLES.items()}
    grants = defaultdict(list)
    for event in await query(database, _GRANTS):
        grants[event.subject].append(event.at)
    return SimpleNamespace(**tables, grants=grants)


def _to_namespace(row):
    values = dict(row)
    for name, value in values.items():
        if value and (name == "at" or name.endswith("_at")):
            moment = datetime.fromisoformat(value).replace(tzinfo=UTC) if isinstance(value, str) else value
            values[name] = moment.timestamp()
    return SimpleNamespace(**values)

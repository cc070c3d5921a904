"""Tells a database from a restored copy of it.

One row of `key_values` stores the identity that the database had when the row was written. A copy has the
same row and another identity.

On PostgreSQL the identity is the database's OID, the table's OID and the id of the transaction that wrote the
row. Any role can read them. A dump recreates all three, while a physical standby and pg_upgrade keep them,
unlike the system identifier and the timeline. On SQLite it is the file's `user_version`, which
`broker db backup` changes in its copy.
"""

import secrets
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlalchemy import Text, column, insert, select, table, update
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

from broker.db.engine import Database
from broker.db.unit_of_work import Transaction

KEY = "database-identity"

_rows = table("key_values", column("id", Text), column("value", Text))
_UPDATE = update(_rows).where(_rows.c.id == KEY)


class _Identity(FunctionElement[str]):
    type = Text()
    inherit_cache = True


@compiles(_Identity, "postgresql")
def _on_postgres(*_: Any, **__: Any) -> str:
    database = "SELECT oid FROM pg_database WHERE datname = current_database()"
    return f"concat_ws('/', ({database}), key_values.tableoid, key_values.xmin)"


@compiles(_Identity, "sqlite")
def _on_sqlite(*_: Any, **__: Any) -> str:
    return "(SELECT CAST(user_version AS TEXT) FROM pragma_user_version)"


MISMATCH = select(_rows.c.id).where(_rows.c.id == KEY, _rows.c.value != _Identity())
"""Selects one row if this database is a restored copy, and otherwise none."""


async def store_if_missing(db: Database) -> None:
    async def work(tx: Transaction) -> None:
        if await tx.session.scalar(select(_rows.c.id).where(_rows.c.id == KEY)):
            return
        # A SQLite file starts at 0, so a backup of a database that never had this row is still a copy.
        await tx.session.execute(insert(_rows).values(id=KEY, value="0"))
        if not db.is_sqlite:
            await accept(tx)

    await db.transact(work)


async def accept(tx: Transaction) -> None:
    """Make this database the original."""
    await disown(tx)  # an update reads the row's previous version, which must be this transaction's too
    await tx.session.execute(_UPDATE.values(value=_Identity()))


async def disown(tx: Transaction) -> None:
    """Make this database count as a copy."""
    await tx.session.execute(_UPDATE.values(value=""))


def mark_as_copy(file: Path) -> None:
    """Give a SQLite file another identity. This needs no table, so it works on any release's database."""
    with closing(sqlite3.connect(file)) as connection:
        connection.execute(f"PRAGMA user_version = {1 + secrets.randbelow(2**31 - 1)}")

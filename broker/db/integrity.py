"""Checks that a SQLite file is whole. It changes nothing, and is safe beside a running broker."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing

from broker.base.errors import SetupError
from broker.base.names import printable
from broker.db.errors import error_code
from broker.db.sqlite_file import SqliteFile

_TEXT_COLUMNS = """
    SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c
    WHERE t.type = 'table' AND c.type IN ('TEXT', 'JSON')
"""


def check(file: SqliteFile, *, thorough: bool) -> None:
    """Raise a `SetupError` of one line if the file is missing, empty or damaged.

    Every page is read. A thorough check also compares each index with its table, and reads every value.
    """
    path = file.path
    try:
        if not path.is_file():
            raise SetupError(
                f"There is no database at {path}. Check BROKER_DATA_DIR and BROKER_DATABASE_URL. "
                "To create one, run: broker db upgrade"
            )
        # SQLite would take this for a new database, and delete its write-ahead log.
        if path.stat().st_size == 0:
            raise SetupError(
                f"The database {path} is empty: it has 0 bytes. "
                "Restore a backup, or delete the file to start a new broker."
            )
        if file.has_foreign_log():
            raise SetupError(
                f"{path} is a backup, but {file.wal.name} is from the database that it replaced, and would "
                "corrupt it. Move the -wal and -shm files away."
            )
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True)) as connection:
            connection.text_factory = lambda data: data.decode(errors="replace")
            damage = next(_find_damage(file, connection, thorough), None)
    except (OSError, sqlite3.Error) as error:
        if not error_code(error).startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            cause = getattr(error, "strerror", error)
            raise SetupError(f"Cannot open the database: {cause}. Check BROKER_DATABASE_URL.") from None
        damage = str(error)
    if damage:
        raise SetupError(
            f"The database {path} is damaged: {printable(damage[:200])}. "
            "Restore a backup, or check BROKER_DATABASE_URL."
        )


def _find_damage(file: SqliteFile, connection: sqlite3.Connection, thorough: bool) -> Iterator[str]:
    connection.execute("PRAGMA schema_version").fetchone()  # fails for a file that is no database
    (page_size,) = connection.execute("PRAGMA page_size").fetchone()
    # SQLite reads the missing part as zeros. A checkpoint that was cut short is no damage, as the log has it.
    if (missing := -file.path.stat().st_size % page_size) and not file.has_log():
        yield f"its last page is {missing:,} bytes short"
    (verdict,) = connection.execute(f"PRAGMA {'integrity' if thorough else 'quick'}_check(1)").fetchone()
    if verdict != "ok":
        yield verdict.splitlines()[-1]
    if not thorough:
        return
    for table, *_ in connection.execute("PRAGMA foreign_key_check"):
        yield f"a row of {table} refers to a row that is missing"
    # The last page of a long value has no structure for SQLite to check, but no stored text has zero bytes.
    for table, column in connection.execute(_TEXT_COLUMNS).fetchall():
        zeroed = f'SELECT 1 FROM "{table}" WHERE instr(CAST("{column}" AS BLOB), zeroblob(16)) LIMIT 1'
        if connection.execute(zeroed).fetchone():
            yield f"a value of {table}.{column} is overwritten with zeros"

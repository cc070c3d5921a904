"""Backs up a SQLite broker, even while it runs, into a folder that can be used as its data folder."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import URL, NullPool, create_engine

from broker.base.errors import SetupError
from broker.config.settings import DATABASE_FILE, Settings
from broker.db import Database, identity, integrity
from broker.db.sqlite_file import SqliteFile
from broker.runtime import secret_key


def write(settings: Settings, folder: Path) -> None:
    """Create the folder atomically. Nothing is migrated, so this works on the database of any release."""
    db = Database(settings.database())
    if db.file is None:
        raise SetupError("This copies only SQLite. Back PostgreSQL up with pg_dump, and keep the secret key.")
    source = db.file.path
    try:
        _check_preconditions(settings, db.file, folder)
        with tempfile.TemporaryDirectory(
            prefix=f".{folder.name}-", dir=folder.parent
        ) as partial:  # mode 0700
            _copy_into(Path(partial), settings, source)
            Path(partial).rename(folder)
        _fsync(folder.parent)
    except (OSError, sqlite3.Error) as error:
        raise SetupError(f"Cannot copy {source} to {folder}: {getattr(error, 'strerror', error)}.") from None


def _check_preconditions(settings: Settings, source: SqliteFile, folder: Path) -> None:
    """A backup that could never be opened must not be made."""
    if os.path.lexists(folder):
        raise SetupError(f"{folder} already exists. Name a new folder.")
    integrity.check(source, thorough=True)
    source.make_private()
    engine = create_engine(URL.create("sqlite", database=str(source.path)), poolclass=NullPool)
    with engine.connect() as connection:
        secret_key.matching_key(settings, secret_key.read_key_values(connection))


def _copy_into(folder: Path, settings: Settings, source: Path) -> None:
    # VACUUM INTO reads one snapshot and blocks no writer. SQLite's backup API would restart at every commit.
    with closing(sqlite3.connect(source)) as connection:
        connection.execute("VACUUM INTO ?", [str(folder.absolute() / DATABASE_FILE)])
    identity.mark_as_copy(folder / DATABASE_FILE)
    for name in ("secret_key", "admin_token"):
        # A secret that is set in the environment is deliberately stored elsewhere, so it is not copied.
        if not getattr(settings, name) and settings.secret_file(name).exists():
            shutil.copy(settings.secret_file(name), folder)
    for path in folder.iterdir():
        path.chmod(0o600)
        _fsync(path)
    _fsync(folder)


def _fsync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

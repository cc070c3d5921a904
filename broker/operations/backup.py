"""Backs up a SQLite broker, even while it runs, into a folder that can be used as its data folder."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from broker.base.errors import SetupError
from broker.config.settings import DATABASE_FILE, Settings
from broker.db import Database


def write(settings: Settings, folder: Path) -> None:
    """Create the folder atomically. Nothing is migrated, so this works on the database of any release."""
    db = Database(settings.database())
    if not db.is_sqlite:
        raise SetupError("This copies only SQLite. Back PostgreSQL up with pg_dump, and keep the secret key.")
    source = Path(db.engine.url.database or "").absolute()
    try:
        _check_preconditions(settings, source, folder)
        with tempfile.TemporaryDirectory(
            prefix=f".{folder.name}-", dir=folder.parent
        ) as partial:  # mode 0700
            _copy_into(Path(partial), settings, source)
            Path(partial).rename(folder)
        _fsync(folder.parent)
    except (OSError, sqlite3.Error) as error:
        raise SetupError(f"Cannot copy {source} to {folder}: {getattr(error, 'strerror', error)}.") from None


def _check_preconditions(settings: Settings, source: Path, folder: Path) -> None:
    if not source.is_file():
        raise SetupError(f"There is no database at {source}. Check BROKER_DATA_DIR and BROKER_DATABASE_URL.")
    if os.path.lexists(folder):
        raise SetupError(f"{folder} already exists. Name a new folder.")
    key = settings.secret_file("secret_key")
    if not settings.secret_key and not key.exists():
        raise SetupError(f"A backup is useless without its key. Set BROKER_SECRET_KEY, or restore {key}.")


def _copy_into(folder: Path, settings: Settings, source: Path) -> None:
    # VACUUM INTO reads one snapshot and blocks no writer. SQLite's backup API would restart at every commit.
    with closing(sqlite3.connect(source)) as connection:
        connection.execute("VACUUM INTO ?", [str(folder.absolute() / DATABASE_FILE)])
    for name in ("secret_key", "admin_token"):
        # A secret that is set in the environment is deliberately stored elsewhere, so it is not copied.
        if not getattr(settings, name) and settings.secret_file(name).exists():
            shutil.copy(settings.secret_file(name), folder)
    for path in (*folder.iterdir(), folder):
        _fsync(path)


def _fsync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

"""Finds the secret key that a database was written with. No key is generated for a database that has one.

This reads the database before it is migrated, so a wrong key leaves it as it was.
"""

from collections.abc import Mapping
from contextlib import suppress

from sqlalchemy import Connection, column, inspect, select, table

from broker.base.errors import SetupError
from broker.config import secret_files
from broker.config.settings import MIN_SECRET_LENGTH, Settings
from broker.db import Database
from broker.db.encryption import Cipher
from broker.db.key_fence import KEY_CHECK

FINGERPRINT_KEY = "fingerprint-key"

_TABLE_NAMES = ("key_values", "facts")
"""The table's name now, and before the migration 0002."""


def read_key_values(connection: Connection) -> dict[str, str]:
    """Return what the database stores about its key, which is nothing if no broker has used it yet."""
    for name in filter(inspect(connection).has_table, _TABLE_NAMES):
        values = table(name, column("id"), column("value"))
        rows = connection.execute(select(values).where(values.c.id.in_([KEY_CHECK, FINGERPRINT_KEY])))
        return {row.id: row.value for row in rows}
    return {}


async def existing_cipher(db: Database, settings: Settings) -> Cipher | None:
    """Return the database's cipher, or None for a database that has no key yet."""
    stored = await db.transact_on_connection(lambda connection: connection.run_sync(read_key_values))
    if KEY_CHECK not in stored:
        if configured := settings.stored_secret("secret_key"):
            settings.require_long("secret_key", configured)
        return None
    key = matching_key(settings, stored)
    if len(key) < MIN_SECRET_LENGTH:
        raise SetupError(
            f"The secret key is shorter than {MIN_SECRET_LENGTH} characters, so it could be guessed. "
            "Move the database to a longer one with: broker db rotate-key"
        )
    return Cipher(key, stored.get(FINGERPRINT_KEY))


def matching_key(settings: Settings, stored: Mapping[str, str]) -> str:
    """Return the configured key if it is the database's. A rotation that was interrupted is finished."""
    file = settings.secret_file("secret_key")
    if not settings.secret_key:
        pending = secret_files.read(settings.pending_key_file)
        if pending and is_key_of(stored, pending):
            with suppress(FileNotFoundError):  # another process was quicker
                secret_files.rename(settings.pending_key_file, file)
    key = settings.stored_secret("secret_key")
    if key is None:
        raise SetupError(
            "The secret key is missing, and the database is useless without its key. "
            f"Restore {file}, or set BROKER_SECRET_KEY."
        )
    if KEY_CHECK in stored and not is_key_of(stored, key):
        raise wrong_key_error(settings)
    return key


def is_key_of(stored: Mapping[str, str], key: str) -> bool:
    return Cipher(key).key_check == stored.get(KEY_CHECK)


def wrong_key_error(settings: Settings) -> SetupError:
    return SetupError(
        "The secret key is not the one that this database was written with. "
        f"Set BROKER_SECRET_KEY to that key, or restore {settings.secret_file('secret_key')}."
    )

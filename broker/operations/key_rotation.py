"""Moves a database to a new secret key, in one transaction, while no other process has it open.

No list of encrypted columns is kept. Every text column that the database reports is searched, and a value is
encrypted again if the old key authenticates it. Fingerprints stay valid, as `Cipher` explains.

A key file is replaced in three steps: the new key is written beside it, the transaction commits, and the new
file is renamed. After a crash one of the two has the database's key, and the next start finds out which.
"""

from sqlalchemy import Connection, MetaData, String, select, update

from broker import events
from broker.base.errors import SetupError
from broker.config import secret_files
from broker.config.settings import MIN_SECRET_LENGTH, Settings
from broker.db import Database, Transaction, migrate
from broker.db.encryption import SEALED_PREFIX, Cipher
from broker.db.errors import DRIVER_ERRORS
from broker.db.key_fence import KEY_CHECK
from broker.domain.principal import ADMIN
from broker.runtime import secret_key
from broker.runtime.context import KeyValue, open_database, outage_as_setup_error
from broker.runtime.secret_key import FINGERPRINT_KEY


async def rotate(settings: Settings, given_key: str | None) -> None:
    """Move to the given key, or to a generated one. A repeat with the same given key changes nothing."""
    if given_key is None and settings.secret_key:
        raise SetupError(
            "The key is set as BROKER_SECRET_KEY, which this command cannot change. "
            "Generate a new key, store it safely, and give it with --new-key-file."
        )
    new_key = secret_files.generate() if given_key is None else given_key
    if len(new_key) < MIN_SECRET_LENGTH:
        raise SetupError(f"The new key must have at least {MIN_SECRET_LENGTH} characters.")

    async def work(tx: Transaction) -> None:
        connection = await tx.session.connection()
        stored = await connection.run_sync(secret_key.read_key_values)
        if KEY_CHECK not in stored:
            raise SetupError("The database is empty, so it has no key to rotate. Check BROKER_DATABASE_URL.")
        if not settings.secret_key:
            secret_key.matching_key(settings, stored)  # finishes an earlier rotation that was interrupted
        if secret_key.is_key_of(stored, new_key):
            return
        old = Cipher(secret_key.matching_key(settings, stored), stored.get(FINGERPRINT_KEY))
        await connection.run_sync(migrate.upgrade_in_transaction)
        await _move(tx, old, Cipher(new_key))
        if not settings.secret_key:
            _write_pending_key(settings, new_key)

    async with open_database(settings, create=False) as db:
        with outage_as_setup_error():
            await db.transact(work, db.key_fence.begin_alone)
        if not settings.secret_key:
            secret_key.matching_key(settings, {KEY_CHECK: Cipher(new_key).key_check})
        if db.is_sqlite:
            await _erase_unused_space(db)


async def _erase_unused_space(db: Database) -> None:
    """Values that the old key opens would otherwise stay in the file."""
    try:
        async with db.engine.connect() as connection:
            await connection.exec_driver_sql("VACUUM")
    except DRIVER_ERRORS as error:
        cause = getattr(error, "orig", error)
        raise SetupError(
            f"The database has the new key, but its old values are not erased: {cause}."
        ) from None


async def _move(tx: Transaction, old: Cipher, new: Cipher) -> None:
    count = await (await tx.session.connection()).run_sync(_reencrypt, old, new)
    await tx.session.merge(KeyValue(id=KEY_CHECK, value=new.key_check))
    await tx.session.merge(KeyValue(id=FINGERPRINT_KEY, value=old.seal_fingerprint_key(new)))
    before, after = ({"keyId": cipher.key_check[:4]} for cipher in (old, new))
    detail = f"Moved to a new secret key. Values that were encrypted again: {count}"
    events.record(tx, ADMIN, "key.rotated", "secret-key", detail, before=before, after=after)


def _reencrypt(connection: Connection, old: Cipher, new: Cipher) -> int:
    schema, count = MetaData(), 0
    schema.reflect(connection)
    for table in schema.tables.values():
        key = list(table.primary_key)
        for column in (each for each in table.c if isinstance(each.type, String)):
            rows = connection.execute(select(column, *key).where(column.contains(SEALED_PREFIX))).all()
            for text, *id in rows:
                if (moved := old.reencrypt(text, new)) != text:
                    is_row = [part == value for part, value in zip(key, id, strict=True)]
                    connection.execute(update(table).where(column == text, *is_row).values({column: moved}))
                    count += 1
    return count


def _write_pending_key(settings: Settings, key: str) -> None:
    file = settings.pending_key_file
    try:
        file.unlink(missing_ok=True)  # it is left from a rotation that never committed
        secret_files.create_once(file, key)
    except OSError as error:
        raise SetupError(f"Cannot write {file}: {error.strerror}. The key is unchanged.") from None

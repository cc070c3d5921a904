"""The context that every service is given: the settings, the database, and this process's singletons."""

import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TypeVar, cast

from sqlalchemy.orm import Mapped, mapped_column

from broker.base.errors import Overloaded, SetupError
from broker.config.settings import Settings
from broker.db import Base, Database, Transaction, migrate
from broker.db.encryption import Cipher

T = TypeVar("T")

CACHE_SECONDS = 0.5
"""How long a process may keep using a token or an exchange rate that another process has changed."""


class KeyValue(Base):
    """A single value that all processes of a broker share."""

    __tablename__ = "key_values"

    id: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]


@dataclass(frozen=True, eq=False)
class Context:
    settings: Settings
    db: Database
    cipher: Cipher
    node_id: str
    cleanup: AsyncExitStack
    opened_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    _singletons: dict[object, object] = field(default_factory=dict)

    def singleton(self, factory: Callable[["Context"], T]) -> T:
        """Return this context's one result of `factory`, such as a queue or a cache, made on first use."""
        if factory not in self._singletons:
            self._singletons[factory] = factory(self)
        return cast(T, self._singletons[factory])


@asynccontextmanager
async def open_context(settings: Settings, *, upgrade: bool = True) -> AsyncIterator[Context]:
    async with AsyncExitStack() as cleanup:
        db = Database(settings.database())
        cleanup.push_async_callback(db.close)
        cipher = Cipher(settings.secret("secret_key"))
        try:
            await (migrate.upgrade if upgrade else migrate.require_current)(db)
            node_id = await _check_identity(db, settings, cipher)
        except Overloaded as outage:
            cause = "; ".join(getattr(outage, "__notes__", [outage.detail]))
            raise SetupError(f"Cannot open the database: {cause}. Check BROKER_DATABASE_URL.") from None
        yield Context(settings, db, cipher, node_id, cleanup)


async def _check_identity(db: Database, settings: Settings, cipher: Cipher) -> str:
    """Return the node id, after checking that these settings belong with this database."""
    ours = {
        "node-id": settings.node_id or secrets.token_hex(5),
        "key-check": cipher.fingerprint(b"key-check"),
        "currency": settings.currency,
    }

    async def load_or_store(tx: Transaction) -> dict[str, str]:
        await tx.load(KeyValue, ours)
        return {id: (tx.find(KeyValue, id) or tx.add(KeyValue(id=id, value=ours[id]))).value for id in ours}

    stored = await db.transact(load_or_store)
    if stored["key-check"] != ours["key-check"]:
        raise SetupError(
            "The secret key is not the one that this database was written with. "
            f"Set BROKER_SECRET_KEY to the original, or restore {settings.secret_file('secret_key')}."
        )
    if stored["currency"] != settings.currency:
        raise SetupError(
            f"This database keeps its costs in {stored['currency']}, and BROKER_CURRENCY is "
            f"{settings.currency}. Set it to {stored['currency']}, and add a rate for {settings.currency}."
        )
    return settings.node_id or stored["node-id"]

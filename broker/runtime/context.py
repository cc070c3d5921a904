"""What every flow is handed: the settings, the database, and this process's shared parts."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar, cast

from broker.base.errors import Overloaded, SetupError
from broker.config.settings import Settings
from broker.db import Database, Record, UnitOfWork, migrate
from broker.db.vault import Vault

T = TypeVar("T")

CACHE_SECONDS = 0.5
"""How long a process may act on a token or a rate that another process has changed."""


class Fact(Record, table="facts"):
    """One value that all processes of a broker share."""

    id: str
    value: str


@dataclass(frozen=True, eq=False)
class Context:
    settings: Settings
    db: Database
    vault: Vault
    node_id: str
    cleanup: AsyncExitStack
    _singletons: dict[object, object] = field(default_factory=dict)

    def singleton(self, make: Callable[["Context"], T]) -> T:
        """This process's one queue, cache or connection pool of a kind, made on first use."""
        if make not in self._singletons:
            self._singletons[make] = make(self)
        return cast(T, self._singletons[make])


class BriefCache(Generic[T]):
    """Remembers look-ups for `CACHE_SECONDS`. One that raises is not remembered."""

    def __init__(self, look_up: Callable[[str], Awaitable[T]]) -> None:
        self._look_up = look_up
        self._entries: dict[str, tuple[float, asyncio.Future[T]]] = {}

    async def get(self, key: str) -> T:
        now, entry = time.monotonic(), self._entries.get(key)
        if entry is None or entry[0] < now:  # those who come meanwhile share the one look-up
            entry = self._entries[key] = (now + CACHE_SECONDS, asyncio.ensure_future(self._look_up(key)))
            entry[1].add_done_callback(partial(self._forget_failure, key))
        return entry[1].result() if entry[1].done() else await asyncio.shield(entry[1])

    def clear(self) -> None:
        self._entries.clear()

    def _forget_failure(self, key: str, look_up: asyncio.Future[T]) -> None:
        if look_up.cancelled() or look_up.exception():
            self._entries.pop(key, None)


@asynccontextmanager
async def open_context(settings: Settings, *, upgrade: bool = True) -> AsyncIterator[Context]:
    async with AsyncExitStack() as cleanup:
        db = Database(settings.database())
        cleanup.push_async_callback(db.close)
        vault = Vault(settings.secret("secret_key"))
        try:
            await (migrate.upgrade if upgrade else migrate.require_current)(db)
            node_id = await _identify(db, settings, vault)
        except Overloaded as outage:
            cause = "; ".join(getattr(outage, "__notes__", [outage.detail]))
            raise SetupError(f"Cannot open the database: {cause}. Check BROKER_DATABASE_URL.") from None
        yield Context(settings, db, vault, node_id, cleanup)


async def _identify(db: Database, settings: Settings, vault: Vault) -> str:
    """Return the node id, after checking that these settings belong with this database."""
    ours = {
        "node-id": settings.node_id or secrets.token_hex(5),
        "key-check": vault.fingerprint(b"key-check"),
        "currency": settings.currency,
    }

    async def work(uow: UnitOfWork) -> dict[str, Any]:
        await uow.load(Fact, ours)
        return {id: (uow.find(Fact, id) or uow.put(Fact(id=id, value=ours[id]))).value for id in ours}

    stored = await db.transact(work)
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
    return settings.node_id or str(stored["node-id"])

"""Reads and transactions, the same on either database. `failures` says which of them run again."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from typing import Any, TypeVar, cast

from sqlalchemy import Executable, Row
from sqlalchemy.ext.asyncio import AsyncConnection

from broker.base.errors import SetupError
from broker.db import postgres, sqlite
from broker.db.driver import Driver, Prepared, Question, Rows, together
from broker.db.failures import FAILURES, Outage, outage, persist
from broker.db.records import Record
from broker.db.unit_of_work import R, UnitOfWork, by_ids
from broker.db.watchdog import Watchdog

T = TypeVar("T")
AnyRow = Row[*tuple[Any, ...]]

_CLOSE_SECONDS = 2
# Writes find their rows by id, for which one plan is right whatever the ids are.
_BEGIN = "BEGIN; SET LOCAL plan_cache_mode = force_generic_plan"
# Both engines run in autocommit and `_begin` opens transactions itself: a read then takes one round
# trip, and SQLite can be given BEGIN IMMEDIATE. Parameters stay out of errors, as some are secret.
_OPTIONS: dict[str, Any] = {
    "isolation_level": "AUTOCOMMIT",
    "pool_reset_on_return": None,
    "skip_autocommit_rollback": True,
    "hide_parameters": True,
    "pool_size": 8,
    "max_overflow": 0,
}


class Database:
    def __init__(self, url: str) -> None:
        scheme = url.partition("://")[0].partition("+")[0]
        if scheme not in ("sqlite", "postgres", "postgresql"):
            raise SetupError("BROKER_DATABASE_URL must start with sqlite:// or postgresql://.")
        self.is_sqlite = scheme == "sqlite"
        self._watchdog: Watchdog | None
        self._writer: AbstractAsyncContextManager[Any]
        if self.is_sqlite:
            self.engine, self._watchdog = sqlite.open_engine(url, **_OPTIONS), None
            self._writer = sqlite.OneWriter()
        else:
            self.engine, self._watchdog = postgres.open_engine(url, **_OPTIONS)
            self._writer = nullcontext()
        self.write_failed_at = 0.0
        """When a transaction last met an outage, by `time.monotonic`."""
        self._finding: dict[type[Record], tuple[set[str], asyncio.Future[dict[str, Record]]]] = {}

    async def close(self) -> None:
        if self._watchdog is None:
            await self.engine.dispose()
            return
        # A silent server does not answer a farewell either.
        impatience = asyncio.get_running_loop().call_later(_CLOSE_SECONDS, self._watchdog.hang_up)
        await self.engine.dispose()
        impatience.cancel()
        await self._watchdog.stop()

    async def rows(self, query: Executable, values: Mapping[str, Any] | None = None) -> Sequence[AnyRow]:
        async def read() -> Sequence[AnyRow]:
            async with self.engine.connect() as connection:
                return (await connection.execute(query, values)).all()

        return await persist(read)

    async def fetch(self, query: Prepared, values: Mapping[str, Any]) -> Rows:
        (rows,) = await self.fetch_all([(query, values)])
        return rows

    async def fetch_all(self, questions: Sequence[Question]) -> list[Rows]:
        """The rows of each query, for one round trip."""

        async def read() -> list[Rows]:
            async with self.engine.connect() as connection:
                return await together(Driver(connection), questions)

        return await persist(read)

    async def scalars(self, query: Executable) -> list[Any]:
        return [row[0] for row in await self.rows(query)]

    async def records(self, kind: type[R], query: Executable) -> list[R]:
        return [kind.from_row(row) for row in await self.rows(query)]

    async def find(self, kind: type[R], id: str) -> R | None:
        """Look-ups that start in the same turn of the event loop share one query."""
        if kind not in self._finding:
            ids: set[str] = set()
            self._finding[kind] = ids, asyncio.ensure_future(self._find_all(kind, ids))
        ids, found = self._finding[kind]
        ids.add(id)
        return cast(R | None, (await asyncio.shield(found)).get(id))

    async def _find_all(self, kind: type[Record], ids: set[str]) -> dict[str, Record]:
        del self._finding[kind]  # whoever comes later must see what is committed by then
        records = map(kind.from_row, await self.fetch(by_ids(kind.table), {"ids": ids}))
        return {record.__dict__["id"]: record for record in records}

    async def transact(self, work: Callable[[UnitOfWork], Awaitable[T]], *, clock: bool = True) -> T:
        """Run `work` and commit its book. It may run again after a conflict, so it must do nothing else."""

        async def attempt() -> T:
            async with self._writer, self._begin("BEGIN IMMEDIATE", _BEGIN) as connection:
                uow = UnitOfWork(connection, Driver(connection))
                if clock:
                    await uow.read_clock()
                result = await work(uow)
                await uow.flush()
                return result

        try:
            return await persist(attempt)
        except Outage:
            self.write_failed_at = time.monotonic()
            raise

    def snapshot(self) -> AbstractAsyncContextManager[AsyncConnection]:
        """A connection whose reads all see the same moment."""
        return self._begin("BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")

    @asynccontextmanager
    async def _begin(self, on_sqlite: str, on_postgres: str) -> AsyncIterator[AsyncConnection]:
        async with self.engine.connect() as connection:
            try:
                driver = Driver(connection)
                await driver.run(on_sqlite if self.is_sqlite else on_postgres)
                yield connection
            except BaseException:
                await _abandon(connection)
                raise
            try:
                await driver.run("COMMIT")
            except FAILURES as error:
                await _abandon(connection)
                # The commit may have landed, so running the work again could do it twice.
                raise outage(error) from None


async def _abandon(connection: AsyncConnection) -> None:
    if not connection.invalidated:
        try:
            await connection.exec_driver_sql("ROLLBACK")
        except FAILURES:
            await connection.invalidate()

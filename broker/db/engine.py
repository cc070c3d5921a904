"""Connections and transactions. Lock conflicts are absorbed here, and outages become `Overloaded`."""

import asyncio
import logging
import random
import re
import sqlite3
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from typing import Any, TypeVar, cast

import asyncpg
from sqlalchemy import Dialect, Executable, Row, event, exc, make_url
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from broker.db.book import Book, Overtaken, R, by_ids
from broker.db.driver import Driver, Prepared, Question, Rows, together
from broker.db.records import Record
from broker.db.watchdog import Watchdog
from broker.errors import Overloaded, SetupError

T = TypeVar("T")
AnyRow = Row[*tuple[Any, ...]]
log = logging.getLogger(__name__)

LOCKED_SECONDS = 15.0
"""How long another process may hold SQLite's write lock before that counts as an outage."""

_ATTEMPTS = 30
_BUSY_SECONDS = 5.0
_CLOSE_SECONDS = 2
_LOCKED = "another process keeps it locked"
# Writes find their rows by id, for which one plan is right whatever the ids are.
_BEGIN = "BEGIN; SET LOCAL plan_cache_mode = force_generic_plan"
_FAILURES = (
    exc.DBAPIError,
    exc.TimeoutError,
    sqlite3.Error,
    OSError,
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
)
# Deadlock, serialization failure, and another transaction inserting the same id first.
_POSTGRES_CONFLICTS = ("40P01", "40001", "23505")
_SQLITE_CONFLICTS = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_CONSTRAINT_PRIMARYKEY")
# Connection, read-only standby, idle time-out, login, missing database, resources, shutdown, I/O.
_POSTGRES_OUTAGES = ("08", "25006", "25P03", "28", "3D", "53", "57", "58")
_SQLITE_OUTAGES = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_NOTADB")


class _Outage(Overloaded):
    pass


class _OneWriter:
    """SQLite has one writer. Waiting here is fair and prompt, which its own busy handler is not."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._began_at = self._gave_up_at = 0.0
        self._locked_since: float | None = None

    async def __aenter__(self) -> None:
        asked_at = time.monotonic()
        await self._turn.acquire()
        self._began_at = time.monotonic()
        if self._gave_up_at > asked_at:  # or each in the line would wait as long again
            self._turn.release()
            raise _outage(TimeoutError(_LOCKED))

    async def __aexit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._turn.release()
        if error is None or not _code(error).startswith("SQLITE_BUSY"):
            self._locked_since = None
            return
        self._locked_since = self._locked_since or self._began_at
        if time.monotonic() - self._locked_since >= LOCKED_SECONDS:
            self._gave_up_at = time.monotonic()
            raise _outage(TimeoutError(_LOCKED)) from None


class Database:
    def __init__(self, url: str) -> None:
        scheme = url.partition("://")[0].partition("+")[0]
        if scheme not in ("sqlite", "postgres", "postgresql"):
            raise SetupError("BROKER_DATABASE_URL must start with sqlite:// or postgresql://.")
        self.is_sqlite = scheme == "sqlite"
        self._watchdog: Watchdog | None
        self.engine, self._watchdog = (_sqlite(url), None) if self.is_sqlite else _postgres(url)
        self.write_failed_at = 0.0
        """When a transaction last met an outage, by `time.monotonic`."""
        self._writer: AbstractAsyncContextManager[Any] = _OneWriter() if self.is_sqlite else nullcontext()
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

        return await _persist(read)

    async def fetch(self, query: Prepared, values: Mapping[str, Any]) -> Rows:
        (rows,) = await self.fetch_all([(query, values)])
        return rows

    async def fetch_all(self, questions: Sequence[Question]) -> list[Rows]:
        """The rows of each query, for one round trip."""

        async def read() -> list[Rows]:
            async with self.engine.connect() as connection:
                return await together(Driver(connection), questions)

        return await _persist(read)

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

    async def transact(self, work: Callable[[Book], Awaitable[T]], *, clock: bool = True) -> T:
        """Run `work` and commit its book. It may run again after a conflict, so it must do nothing else."""

        async def attempt() -> T:
            async with self._writer, self._begin("BEGIN IMMEDIATE", _BEGIN) as connection:
                book = Book(connection, Driver(connection))
                if clock:
                    await book.read_clock()
                result = await work(book)
                await book.flush()
                return result

        try:
            return await _persist(attempt)
        except _Outage:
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
            except _FAILURES as error:
                await _abandon(connection)
                # The commit may have landed, so running the work again could do it twice.
                raise _outage(error) from None


async def _abandon(connection: AsyncConnection) -> None:
    if not connection.invalidated:
        try:
            await connection.exec_driver_sql("ROLLBACK")
        except _FAILURES:
            await connection.invalidate()


async def _persist(attempt: Callable[[], Awaitable[T]]) -> T:
    for tries in range(_ATTEMPTS):
        try:
            return await attempt()
        except Overtaken:
            continue
        except _FAILURES as error:
            code = _code(error)
            disconnected = getattr(error, "connection_invalidated", False)
            if code.startswith(_POSTGRES_CONFLICTS + _SQLITE_CONFLICTS):
                await asyncio.sleep(random.uniform(0, 0.005 * tries))
            elif disconnected and tries == 0:
                continue  # a pooled connection from before the server restarted
            elif disconnected or not code or code.startswith(_POSTGRES_OUTAGES + _SQLITE_OUTAGES):
                raise _outage(error) from None
            else:
                raise
    raise Overloaded("The database is too busy. Try again shortly.")


def _code(error: BaseException) -> str:
    cause = getattr(error, "orig", error)
    return str(getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorname", None) or "")


def _outage(error: BaseException) -> Overloaded:
    cause = getattr(error, "orig", error)
    outage = _Outage("The database is unavailable. Try again shortly, with the same Idempotency-Key.")
    outage.add_note(str(cause) or type(cause).__name__)  # for the log, not for the caller
    return outage


# Both engines run in autocommit and `_begin` opens transactions itself: a read then takes one round
# trip, and SQLite can be given BEGIN IMMEDIATE. Parameters stay out of errors, as some are secret.
_SHARED: dict[str, Any] = {
    "isolation_level": "AUTOCOMMIT",
    "pool_reset_on_return": None,
    "skip_autocommit_rollback": True,
    "hide_parameters": True,
    "pool_size": 8,
    "max_overflow": 0,
}


def _postgres(url: str) -> tuple[AsyncEngine, Watchdog]:
    session = {
        "application_name": "broker",
        "synchronous_commit": "on",
        "default_transaction_isolation": "read committed",
        # A frozen process must not keep its pools locked for ever.
        "idle_in_transaction_session_timeout": "30s",
        "jit": "off",
        # Or a plan made while a table was empty goes on scanning it after a burst has filled it.
        "enable_seqscan": "off",
    }
    # asyncpg reads the URL itself, so libpq's options such as sslmode work.
    dsn = f"postgresql://{url.partition('://')[2]}"
    arguments = {
        "dsn": dsn,
        "timeout": 5,
        "command_timeout": 120,
        "server_settings": session,
        "statement_cache_size": 500,
    }
    engine = create_async_engine("postgresql+asyncpg://", connect_args=arguments, **_SHARED)
    watchdog = Watchdog(engine, dsn)

    @event.listens_for(engine.sync_engine, "do_connect")
    def connect(dialect: Dialect, _: object, positional: list[Any], named: dict[str, Any]) -> object:
        """Whatever keeps a connection from opening is an outage."""
        try:
            with watchdog.connecting():
                return dialect.connect(*positional, **named)
        except (ValueError, OverflowError):  # their text may quote a part of the password
            raise ConnectionError("the URL is malformed (percent-encode any of :/@? in a password)") from None
        except dialect.loaded_dbapi.Error as refusal:
            raise ConnectionError(str(refusal)) from None

    return engine, watchdog


def _sqlite(url: str) -> AsyncEngine:
    parsed = make_url(url).set(drivername="sqlite+aiosqlite") if re.match(r"[^:]+:///", url) else None
    if parsed is None or parsed.database in (None, "", ":memory:"):
        raise SetupError("BROKER_DATABASE_URL must name a file, such as sqlite:////var/lib/broker/broker.db.")
    engine = create_async_engine(parsed, connect_args={"timeout": _BUSY_SECONDS}, **_SHARED)

    @event.listens_for(engine.sync_engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        cursor = connection.cursor()
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
            cursor.execute(f"PRAGMA {pragma}")
        cursor.close()

    return engine

"""While its database is down or full, a broker returns 503 and is unready. It recovers without a restart."""

import asyncio
import contextlib
import os
import resource
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

import asyncpg
import pytest
from sqlalchemy import func, select
from yarl import URL

from broker.db import Database, watchdog
from tests.support import tools
from tests.support.client import at, flavor
from tests.support.postgres import Postgres
from tests.support.waiting import eventually

pytestmark = pytest.mark.engines("sqlite")
CLAIM = {"candidate": "local.pool", "resources": {"cpu": "1"}, "purchase": True}


@pytest.fixture(scope="module")
def server():
    """A PostgreSQL server of this module's own, since the tests break it."""
    with Postgres() as server:
        yield server


@pytest.fixture(autouse=True)
def short_timeouts(monkeypatch):
    monkeypatch.setattr("broker.db.watchdog.PROBE_AFTER_SECONDS", 0.2)
    monkeypatch.setattr("broker.db.watchdog.PROBE_TIMEOUT_SECONDS", 0.7)
    monkeypatch.setattr("broker.operations.readiness.RECHECK_SECONDS", 0)


async def assert_unavailable(broker, cause):
    async with asyncio.timeout(25):  # sooner than any other time-out would end the wait
        claims = (broker.send("POST", "/v1/reservations", CLAIM, key=f"k{n}") for n in range(20))
        replies = await asyncio.gather(*claims)
    assert {(r.status, r.body["code"], r.headers["Retry-After"]) for r in replies} == {
        (503, "overloaded", "1")
    }

    async def is_unready():
        return cause in (await broker.get("/readyz", expect=503))["detail"]

    await eventually(is_unready)
    await broker.get("/healthz")


@contextlib.asynccontextmanager
async def assert_recovers_without_loss(broker):
    await broker.offer("pool", cpu=100)
    bought = await broker.post("/v1/reservations", CLAIM)
    yield
    await eventually(lambda: broker.get("/readyz"))
    assert await eventually(lambda: broker.get(at(bought))) == bought
    for n in range(20):
        await eventually(lambda n=n: broker.post("/v1/reservations", CLAIM, key=f"k{n}"))
    assert (await broker.free("pool"))["cpu"] == "79"


async def test_a_database_that_has_crashed(server, brokers):
    broker = await brokers.start(database_url=server.new_database())
    async with assert_recovers_without_loss(broker):
        server.stop()
        try:
            await assert_unavailable(broker, "does not answer")
            page = await broker.send("POST", "/admin/sign-in", data={"token": broker.token})
            assert (page.status, page.headers["Retry-After"]) == (503, "1")
        finally:
            server.start()


@contextlib.contextmanager
def frozen(server):
    # Each of its processes leads a group of its own. The first is stopped first, so that it starts no more.
    pids = [server.process.pid]
    os.kill(pids[0], signal.SIGSTOP)
    try:
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with contextlib.suppress(OSError):
                if int(stat.read_text().rpartition(")")[2].split()[1]) == pids[0]:
                    pids.append(int(stat.parent.name))
                    os.kill(pids[-1], signal.SIGSTOP)
        yield
    finally:
        for pid in reversed(pids):
            os.kill(pid, signal.SIGCONT)


async def test_a_database_that_is_frozen(server, brokers):
    broker = await brokers.start(database_url=server.new_database())
    leaving = await brokers.start(beside=broker)
    async with assert_recovers_without_loss(broker):
        with frozen(server):
            await asyncio.gather(
                assert_unavailable(broker, "does not answer"), asyncio.wait_for(leaving.stop(), 25)
            )


class Link:
    """A TCP proxy. While it is cut, it drops all traffic and never closes an earlier connection."""

    def __init__(self, port):
        self.port, self.is_cut, self.generation, self.writers = port, False, 0, []

    def forget_connections(self):
        self.generation += 1

    async def relay(self, reader, writer):
        self.writers.append(writer)
        if not self.is_cut:
            behind = await asyncio.open_connection("127.0.0.1", self.port)
            self.writers.append(behind[1])
            await asyncio.gather(self._copy(reader, behind[1]), self._copy(behind[0], writer))

    async def _copy(self, reader, writer):
        generation = self.generation
        with contextlib.suppress(ConnectionError):
            while (data := await reader.read(2**16)) and generation == self.generation:
                writer.write(data)
        if generation == self.generation or writer.get_extra_info("peername")[1] == self.port:
            writer.close()


@pytest.fixture
async def link(server):
    link = Link(server.port)
    listener = await asyncio.start_server(link.relay, "127.0.0.1", 0)
    link.url = str(URL(server.new_database()).with_port(listener.sockets[0].getsockname()[1]))
    yield link
    listener.close()
    for end in link.writers:
        end.close()


async def test_a_database_that_is_cut_off(link, brokers):
    broker = await brokers.start(database_url=link.url)
    async with assert_recovers_without_loss(broker):
        link.is_cut = True
        link.forget_connections()
        await assert_unavailable(broker, "does not answer")
        link.is_cut = False


async def test_connections_that_a_failover_has_left_dangling_are_replaced(link, brokers):
    broker = await brokers.start(database_url=link.url)
    async with asyncio.timeout(25), assert_recovers_without_loss(broker):
        link.forget_connections()


async def test_a_long_statement_is_no_outage_even_if_this_process_stalls(server, monkeypatch, caplog):
    db, connect, stalls = Database(server.new_database()), asyncpg.connect, []

    async def connect_and_stall_once(*arguments, **options):
        if not stalls:  # as in a large import, or in a throttled container
            stalls.append(asyncio.get_running_loop().call_soon(time.sleep, watchdog.PROBE_TIMEOUT_SECONDS))
        return await connect(*arguments, **options)

    async def work(uow):
        monkeypatch.setattr(asyncpg, "connect", connect_and_stall_once)
        await uow.session.execute(select(func.pg_sleep(1.5)))

    async with contextlib.AsyncExitStack() as cleanup:
        cleanup.push_async_callback(db.close)
        await db.transact(work)
    assert stalls
    assert [record for record in caplog.records if record.name == "broker.db.watchdog"] == []


async def test_a_database_that_is_read_only(server, brokers):
    url = server.new_database()
    broker, name = await brokers.start(database_url=url), URL(url).name

    def set_read_only(value):
        server.sql(f"ALTER DATABASE {name} SET default_transaction_read_only = {value}")
        server.sql(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'")

    async with assert_recovers_without_loss(broker):
        set_read_only("on")
        await assert_unavailable(broker, "takes no writes")
        set_read_only("off")


@pytest.fixture
def small_disk(server):
    """A real file system of 32 MiB. A user namespace may mount one, and it is reached through /proc."""
    (folder := server.folder / "disk").mkdir()
    script = 'mount -t tmpfs -o size=32m,mode=700 tmpfs "$0" && echo mounted && exec cat'
    owner = {"user": "nobody"} if os.geteuid() == 0 else {}
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(["unshare", "-Urm", "sh", "-c", script, folder], **pipes, **owner) as holder:
        if not holder.stdout.readline():
            raise tools.Unavailable("This machine allows no user namespace, so no disk can be filled")
        disk = f"/proc/{holder.pid}/root{folder}"
        server.sql(f"CREATE TABLESPACE small LOCATION '{disk}'")
        url = server.new_database()
        server.sql(f"ALTER DATABASE {URL(url).name} SET TABLESPACE small")
        yield url, lambda *command: subprocess.run(command, cwd=disk, capture_output=True, **owner)
        server.sql(f"DROP DATABASE {URL(url).name} WITH (FORCE)")
        server.sql("DROP TABLESPACE small")


async def test_a_full_disk_under_postgresql(small_disk, brokers):
    url, on_disk = small_disk
    broker = await brokers.start(database_url=url)
    many = {"flavors": {f"f{n}": flavor() for n in range(200)}}
    async with assert_recovers_without_loss(broker):
        assert b"No space left" in on_disk("dd", "if=/dev/zero", "of=filler", "bs=4096", "count=10000").stderr
        unready = await eventually(lambda: broker.get("/readyz", expect=503))  # before any request fails
        assert "disk is full" in unready["detail"]
        reply = await broker.send("PUT", "/v1/flavors", many)
        assert (reply.status, reply.headers["Retry-After"]) == (503, "1")
        assert len(await broker.items("/v1/flavors")) == 1
        on_disk("rm", "filler")
    await broker.put("/v1/flavors", many)


async def test_a_full_disk_under_sqlite(brokers):
    broker = await brokers.start_process()
    unlimited = resource.prlimit(broker.process.pid, resource.RLIMIT_FSIZE)
    async with assert_recovers_without_loss(broker):
        size = (broker.settings["data_dir"] / "broker.db-wal").stat().st_size
        resource.prlimit(broker.process.pid, resource.RLIMIT_FSIZE, (size, unlimited[1]))
        await assert_unavailable(broker, "disk is full")
        assert len(await broker.items("/v1/contracts")) == 1
        resource.prlimit(broker.process.pid, resource.RLIMIT_FSIZE, unlimited)
    assert "Traceback" not in broker.log.read_text()


async def test_too_little_room_for_sqlite_is_noticed_before_a_write_fails(broker, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("broker.operations.readiness.MIN_FREE_BYTES", 2**62)
        await eventually(lambda: broker.get("/readyz", expect=503))
    await eventually(lambda: broker.get("/readyz"))


async def test_a_sqlite_file_that_another_process_keeps_locked(brokers, monkeypatch):
    monkeypatch.setattr("broker.db.sqlite._BUSY_SECONDS", 0.1)
    monkeypatch.setattr("broker.db.sqlite.LOCKED_SECONDS", 0.3)
    broker = await brokers.start()
    async with assert_recovers_without_loss(broker):
        with contextlib.closing(sqlite3.connect(broker.settings["data_dir"] / "broker.db")) as other:
            other.execute("BEGIN IMMEDIATE")
            await assert_unavailable(broker, "locked")

"""Injects faults. Each one lasts for a while and then heals, and several may overlap."""

import asyncio
import signal
import time
from collections import defaultdict
from random import Random

from tests.faults.history import Fault
from tests.faults.proxy import MESSAGE_FAULTS

KINDS = ("kill", "terminate", "pause", "crash PostgreSQL", "cut connections", "partition", *MESSAGE_FAULTS)
# Starting a broker costs as much CPU as hundreds of operations, so most faults are of the other kinds.
_ROUND = (*KINDS, "kill", "kill", "pause", "pause", "pause", "partition", "drop reply", "duplicate request")


def schedule(seed):
    """Yield kinds of fault forever. Every kind occurs once before any is repeated."""
    random, kinds = Random(f"{seed} schedule"), KINDS
    while True:
        yield from random.sample(kinds, len(kinds))
        kinds = _ROUND


class Nemesis:
    def __init__(self, federation, proxy, history):
        self._federation, self._proxy, self._history = federation, proxy, history
        self._locks = defaultdict(asyncio.Lock)
        """A process, an endpoint and the database server each have at most one fault at a time."""

    async def inject(self, kind, random):
        operated = random.choice(list(self._federation.sites.values()))
        process, seconds = random.choice(self._federation.processes), random.uniform(0.5, 4)
        postgres, endpoint = self._federation.postgres, self._proxy.endpoints[operated.name]
        process_name = f"{process.node_id}-{process.port}"
        target, name, apply = {
            "kill": (process, process_name, lambda: self._restart(process, signal.SIGKILL)),
            "terminate": (process, process_name, lambda: self._restart(process, signal.SIGTERM)),
            "pause": (process, process_name, lambda: self._pause(process, seconds)),
            "crash PostgreSQL": (postgres, "PostgreSQL", self._crash_postgres),
            "cut connections": (postgres, "PostgreSQL", self._cut_connections),
            "partition": (endpoint, operated.name, lambda: self._partition(endpoint, seconds / 2)),
        }.get(
            kind,
            (
                (operated.name, kind),
                operated.name,
                lambda: self._disturb_messages(operated.name, kind, seconds),
            ),
        )
        async with self._locks[target]:
            began = time.time()
            await apply()
            self._history.faults.append(Fault(began, time.time(), kind, name))

    async def _restart(self, broker, how):
        broker.process.send_signal(how)
        await asyncio.to_thread(broker.process.wait, 60)
        # A broker that finds no database at its start exits, as it should.
        is_on_postgres = "database_url" in broker.settings
        async with self._locks[self._federation.postgres if is_on_postgres else "SQLite"]:
            await broker.start()

    async def _pause(self, broker, seconds):
        """Stop the process, which keeps any locks that it holds."""
        broker.process.send_signal(signal.SIGSTOP)
        self._proxy.paused.add(broker)
        try:
            await asyncio.sleep(seconds)
        finally:
            self._proxy.paused.discard(broker)
            broker.process.send_signal(signal.SIGCONT)

    async def _crash_postgres(self):
        await asyncio.to_thread(self._federation.postgres.stop)
        await asyncio.to_thread(self._federation.postgres.start)

    async def _cut_connections(self):
        cut = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'broker'"
        await asyncio.to_thread(self._federation.postgres.sql, cut)

    async def _partition(self, endpoint, seconds):
        await endpoint.close()
        await asyncio.sleep(seconds)
        await endpoint.open()

    async def _disturb_messages(self, broker, fault, seconds):
        self._proxy.active_faults.append((broker, fault))
        await asyncio.sleep(seconds)
        self._proxy.active_faults.remove((broker, fault))

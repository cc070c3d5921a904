"""The brokers under test. Each sells the same flavors, to its own users and to all the others."""

import asyncio
from dataclasses import dataclass, field

from tests.support.brokers import Broker, Brokers

GIB = 2**30
FLAVORS = {
    # CPUs, GiB and pods. Any of the three can be the one that runs out.
    "pool": (24, 48, 24),
    "small": (5, 10, 5),
    "whole": (2, 4, 2),
    "ample": (100_000, 200_000, 200_000),
}
AMPLE = "ample"
"""The flavor whose contracts outlast the run. All other flavors must be completely free at the end."""
SCARCE = [name for name in FLAVORS if name != AMPLE]

PEER_TIMEOUT_SECONDS = 1.5


@dataclass
class OperatedCluster:
    """One broker, which may run as several processes on one database."""

    name: str
    engine: str
    processes: list[Broker]
    users: list[str] = field(default_factory=list)
    """The users' tokens."""
    discoveries: list[str] = field(default_factory=list)
    """The id of one discovery for each user. It lists every scarce flavor."""

    @property
    def admin(self):
        return self.processes[0]

    @property
    def database(self):
        return self.admin.database_url


def resources(cpu, memory, pods):
    return {"cpu": str(cpu), "memory": f"{memory}Gi", "pods": pods}


class Federation:
    def __init__(self, http, folder, postgres, layout, **settings):
        """`layout` gives each broker's database, and how many processes share it."""
        self.postgres, self._layout = postgres, layout
        self._brokers = Brokers(http, folder, lambda: None)
        self._settings = {"peer_timeout_seconds": PEER_TIMEOUT_SECONDS, "refresh_seconds": 5} | settings
        self.sites = {}

    async def start(self, kind):
        """`kind` is `BrokerProcess`, or `Broker` if no process will be killed."""
        for name, (engine, count) in self._layout.items():
            database = {"database_url": self.postgres.new_database()} if engine == "postgresql" else {}
            settings = self._brokers.settings(name, **self._settings, **database)
            self.sites[name] = OperatedCluster(
                name, engine, [kind(self._brokers.http, settings) for _ in range(count)]
            )
        async with asyncio.TaskGroup() as starting:
            for process in self.processes:
                starting.create_task(process.start())

    async def set_up_trading(self, proxy):
        for operated in self.sites.values():
            for name, size in FLAVORS.items():
                labels = {"supply": "ample" if name == AMPLE else "scarce"}
                await operated.admin.offer(name, *resources(*size).values(), price="1.40", labels=labels)
        for operated in self.sites.values():
            for seller in self.sites.values():
                if seller is not operated:
                    await operated.admin.buy_from(seller.admin, via=proxy.endpoints[seller.name])
            for name in ("ada", "bob"):
                user = await operated.admin.new_token(name)
                operated.users.append(user.token)
                operated.discoveries.append((await user.discover(labels={"supply": "scarce"}))["id"])

    @property
    def processes(self):
        return [process for operated in self.sites.values() for process in operated.processes]

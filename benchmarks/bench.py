"""What the parts share: PostgreSQL, brokers, Placement, and the taking of turns."""

import asyncio
import os
import signal
import statistics
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import aiohttp

from benchmarks.load import Sample
from benchmarks.placement import Placement
from tests.support.brokers import BrokerProcess, Brokers
from tests.support.client import flavor
from tests.support.postgres import Postgres

Side = Callable[[], Awaitable[Sample]]


class Target(NamedTuple):
    measure: str
    ratios: Sequence[float]
    """One for each round. A machine's speed drifts, so sides are compared only with their neighbours."""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def ratio(self) -> float:
        return statistics.median(self.ratios)

    @property
    def is_met(self) -> bool:
        return (self.at_least or 0) <= self.ratio <= (self.at_most or self.ratio)

    def __str__(self) -> str:
        goal = f"at least {self.at_least:g}" if self.at_least else f"at most {self.at_most:g}"
        spread = f"{min(self.ratios):.3g} to {max(self.ratios):.3g}"
        return f"| {self.measure} | {self.ratio:.3g} | {spread} | {goal} | {'yes' if self.is_met else 'NO'} |"


@dataclass
class Bench:
    rounds: int
    seconds: int
    folder: Path
    http: aiohttp.ClientSession
    postgres: Postgres
    brokers: Brokers
    cleanup: AsyncExitStack
    targets: list[Target] = field(default_factory=list)
    audited: int = 0
    _placement: Placement | None = None

    async def placement(self) -> Placement:
        if self._placement is None:
            self._placement = Placement(self.postgres, self.http, self.folder)
            await self._placement.prepare()
            await self._placement.start()  # and stays up, and so warm: it does nothing between requests
            self.cleanup.push_async_callback(self._placement.stop)
        return self._placement

    async def broker(
        self, name: str, *, workers: int = 1, sqlite: bool = False, **settings: Any
    ) -> BrokerProcess:
        """A running broker with default settings, on a database of its own."""
        if sqlite:
            settings["database_url"] = f"sqlite:///{self.folder / name}.db"
        self.audited += 1
        settings = {"refresh_seconds": 5, **settings}
        return await self.brokers.start_process(name, arguments=["--workers", workers], **settings)

    def pause(self, broker: BrokerProcess) -> BrokerProcess:
        """Until it is `running`, so that its background work takes nothing from another side."""
        _signal(broker, signal.SIGSTOP)
        self.cleanup.callback(_signal, broker, signal.SIGCONT)
        return broker

    async def in_turn(self, sides: Mapping[str, Side]) -> dict[str, list[Sample]]:
        """Run each side once in each round, and print the medians."""
        samples: dict[str, list[Sample]] = {name: [] for name in sides}
        for _ in range(self.rounds):
            for name, side in sides.items():
                samples[name].append(await side())
        for name, runs in samples.items():
            median = Sample(*(statistics.median(figures) for figures in zip(*runs, strict=True)))
            each = " ".join(f"{run.rate:.0f}" if run.rate else f"{run.median_ms:.1f}" for run in runs)
            print(f"  {name:28}{median}   (runs: {each})", flush=True)
        return samples


def rates(ours: Sequence[Sample], other: Sequence[Sample]) -> list[float]:
    return [a.rate / b.rate for a, b in zip(ours, other, strict=True)]


def times(ours: Sequence[Sample], other: Sequence[Sample]) -> list[float]:
    return [a.median_ms / b.median_ms for a, b in zip(ours, other, strict=True)]


@asynccontextmanager
async def open_bench(rounds: int, seconds: int) -> AsyncIterator[Bench]:
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="broker-bench-")))
        postgres = stack.enter_context(Postgres())
        http = await stack.enter_async_context(aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)))
        brokers = Brokers(http, folder, postgres.new_database)
        stack.push_async_callback(brokers.close)  # audits each ledger
        yield Bench(rounds, seconds, folder, http, postgres, brokers, stack)


@asynccontextmanager
async def running(*paused: BrokerProcess) -> AsyncIterator[None]:
    for broker in paused:
        _signal(broker, signal.SIGCONT)
    try:
        yield
        await asyncio.sleep(0.3)  # for the requests that the load left behind
    finally:
        for broker in paused:
            _signal(broker, signal.SIGSTOP)


def _signal(broker: BrokerProcess, number: int) -> None:
    if broker.process.poll() is None:
        os.killpg(broker.process.pid, number)


async def stock(broker: BrokerProcess, count: int, *, scale: int = 1) -> None:
    """Offer the flavors f0, f1 and so on, in several shapes and at many prices."""
    for start in range(0, count, 5000):
        flavors = {}
        for n in range(start, min(start + 5000, count)):
            cpu = (8, 16, 32, 64, 96)[n % 5] * scale
            price = f"{cpu * (0.02 + n * 7919 % 10007 / 100_000):.4f}"
            memory, storage = f"{cpu * (2, 4, 8)[n % 3]}Gi", {"storage": "1Ti"}
            flavors[f"f{n}"] = flavor(cpu, memory, 110 * scale, price=price, capacity=storage)
        await broker.put("/v1/flavors", {"flavors": flavors})

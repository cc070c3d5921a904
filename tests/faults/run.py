"""One run from start to verdict."""

import asyncio
import contextlib
import itertools
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from random import Random

import aiohttp

from tests.faults import verdict
from tests.faults.checker import Violation
from tests.faults.federation import Federation
from tests.faults.figures import Figures
from tests.faults.history import History
from tests.faults.nemesis import Nemesis, schedule
from tests.faults.proxy import Proxy
from tests.faults.workload import Workload
from tests.support.brokers import BrokerProcess
from tests.support.postgres import Postgres

SETTLE_SECONDS = 60
"""Several times the longest pause between a buyer's repeats."""
MOST_AT_ONCE = 4
_SHOWN = 5


@dataclass
class Plan:
    """A run goes on until it has had this many decided operations and faults, and one of everything."""

    seed: int
    operations: int
    faults: int
    most_seconds: int
    clients: int
    layout: dict[str, tuple[str, int]]


@dataclass
class Report:
    seed: int
    seconds: float
    figures: Figures
    violations: list[Violation]
    folder: Path

    def __str__(self):
        lines = [f"Seed {self.seed}, {self.seconds:.0f} s", str(self.figures)]
        for guarantee, group in itertools.groupby(sorted(self.violations), lambda found: found.guarantee):
            details = [violation.detail for violation in group]
            lines += [f"VIOLATED, {len(details):,} times: {guarantee}", *(f"  {d}" for d in details[:_SHOWN])]
        kept = f"Seed {self.seed} failed. Its history, logs and databases are in {self.folder}"
        return "\n".join([*lines, kept if self.violations else "No violation."])


async def run(plan):
    seed = plan.seed
    folder, history, began = Path(tempfile.mkdtemp(prefix=f"broker-faults-{seed}-")), History(), time.time()
    print(f"Seed {seed}, in {folder}", flush=True)
    async with contextlib.AsyncExitStack() as cleanup:
        postgres = cleanup.enter_context(Postgres())
        http = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0), timeout=aiohttp.ClientTimeout(60)
        )
        federation = Federation(await cleanup.enter_async_context(http), folder, postgres, plan.layout)
        cleanup.callback(_kill_all, federation)
        try:
            await federation.start(BrokerProcess)
            proxy = Proxy(http, federation.sites, history, Random(f"{seed} proxy"))
            await federation.open_trade(await cleanup.enter_async_context(proxy))
            workload = Workload(federation.sites, proxy, history, seed)
            nemesis = Nemesis(federation, proxy, history)
            violations = await _storm(workload, nemesis, plan)
        except BaseException:
            _keep(folder, history, federation)
            raise
        figures = Figures(history, proxy.fates)
        violations += [Violation("the run shows something", f"Never: {what}") for what in figures.missing()]
        violations += _tracebacks(federation)
        if violations:
            _keep(folder, history, federation)
    report = Report(seed, time.time() - began, figures, violations, folder)
    if violations:
        (folder / "violations.txt").write_text("".join(f"{name}: {detail}\n" for name, detail in violations))
    else:
        shutil.rmtree(folder)
    return report


async def _storm(workload, nemesis, plan):
    try:
        async with asyncio.timeout(plan.most_seconds):
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(workload.run(plan.clients))
                await _strike(workload, nemesis, plan)
                workload.end()
            return await verdict.judge(workload, SETTLE_SECONDS)
    except TimeoutError:
        progress = f"{workload.decided:,} of {plan.operations:,} operations"
        return [Violation("the run ends", f"It was stopped after {plan.most_seconds} s, at {progress}")]


async def _strike(workload, nemesis, plan):
    """Paced by operations, so that a slow machine has as many faults for each as a fast one."""
    striking = set()
    async with asyncio.TaskGroup() as tasks:
        for number, kind in enumerate(schedule(plan.seed)):
            while workload.decided < number * plan.operations / plan.faults or len(striking) >= MOST_AT_ONCE:
                await asyncio.sleep(0.05)
            if number >= plan.faults:
                await asyncio.gather(*striking)
                if not Figures(workload.history, workload.proxy.fates).missing():
                    return
            strike = tasks.create_task(nemesis.strike(kind, Random(f"{plan.seed} fault {number}")))
            striking.add(strike)
            strike.add_done_callback(striking.discard)


def _tracebacks(federation):
    """Background work fails in the log and nowhere else."""
    return [
        Violation("no broker fails", f"{broker.log.name} has {count} tracebacks")
        for broker in federation.processes
        if (count := broker.log.read_text().count("Traceback (most recent call last)"))
    ]


def _kill_all(federation):
    for broker in federation.processes:
        if hasattr(broker, "process"):
            broker.kill()


def _keep(folder, history, federation):
    """The brokers' logs and SQLite's files are in the folder already."""
    history.save(folder / "history.jsonl")
    postgres = federation.postgres
    shutil.copy(postgres.folder / "log", folder / "postgresql.log")
    for site in federation.sites.values():
        if site.engine == "postgresql":
            subprocess.run([postgres.bin / "pg_dump", "-f", folder / f"{site.name}.sql", site.database])

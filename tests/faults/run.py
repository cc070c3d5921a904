"""Carries out one fault run: starts the brokers, runs the workload and the nemesis, and checks the result."""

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

from tests.faults import analysis
from tests.faults.checker import Violation
from tests.faults.federation import Federation
from tests.faults.history import History
from tests.faults.nemesis import Nemesis, schedule
from tests.faults.proxy import Proxy
from tests.faults.stats import Stats
from tests.faults.workload import Workload
from tests.support.brokers import BrokerProcess
from tests.support.postgres import Postgres

SETTLE_SECONDS = 60
"""Several times the longest pause between a buyer's retries."""
MAX_CONCURRENT_FAULTS = 4
PROGRESS_SECONDS = 10
_MAX_DETAILS = 5


@dataclass
class Plan:
    """A run lasts until it has this many decided operations and faults, and every outcome has occurred."""

    seed: int
    operations: int
    faults: int
    max_seconds: int
    clients: int
    layout: dict[str, tuple[str, int]]


@dataclass
class Report:
    seed: int
    seconds: float
    stats: Stats
    violations: list[Violation]
    folder: Path

    def __str__(self):
        lines = [f"Seed {self.seed}, {self.seconds:.0f} s", str(self.stats)]
        for guarantee, group in itertools.groupby(sorted(self.violations), lambda found: found.guarantee):
            details = [violation.detail for violation in group]
            lines += [
                f"VIOLATED, {len(details):,} times: {guarantee}",
                *(f"  {d}" for d in details[:_MAX_DETAILS]),
            ]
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
            await federation.set_up_trading(await cleanup.enter_async_context(proxy))
            workload = Workload(federation.sites, proxy, history, seed)
            nemesis = Nemesis(federation, proxy, history)
            violations = await _run_with_faults(workload, nemesis, plan)
        except BaseException:
            _save_artifacts(folder, history, federation)
            raise
        stats = Stats(history, proxy.fault_counts)
        violations += [
            Violation("the run covers everything", f"Never occurred: {what}") for what in stats.missing()
        ]
        violations += _tracebacks(federation)
        if violations:
            _save_artifacts(folder, history, federation)
    report = Report(seed, time.time() - began, stats, violations, folder)
    if violations:
        (folder / "violations.txt").write_text("".join(f"{name}: {detail}\n" for name, detail in violations))
    else:
        shutil.rmtree(folder)
    return report


async def _run_with_faults(workload, nemesis, plan):
    try:
        async with asyncio.timeout(plan.max_seconds):
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(workload.run(plan.clients))
                reporting = tasks.create_task(_print_progress(workload, plan))
                await _inject_faults(workload, nemesis, plan)
                workload.end()
                reporting.cancel()
            print(f"{_progress(workload, plan)}. Waiting for the brokers to settle...", flush=True)
            return await analysis.find_violations(workload, SETTLE_SECONDS)
    except TimeoutError:
        progress = _progress(workload, plan)
        return [Violation("the run ends", f"It was stopped after {plan.max_seconds} s, at {progress}")]


async def _print_progress(workload, plan):
    began = time.monotonic()
    while True:
        await asyncio.sleep(PROGRESS_SECONDS)
        print(f"{time.monotonic() - began:5.0f} s: {_progress(workload, plan)}", flush=True)


def _progress(workload, plan):
    faults = len(workload.history.faults)
    return f"{workload.decided:,} of {plan.operations:,} operations, {faults:,} of {plan.faults:,} faults"


async def _inject_faults(workload, nemesis, plan):
    """Pace the faults by operations, so that their ratio does not depend on the speed of the machine."""
    in_progress = set()
    async with asyncio.TaskGroup() as tasks:
        for number, kind in enumerate(schedule(plan.seed)):
            while (
                workload.decided < number * plan.operations / plan.faults
                or len(in_progress) >= MAX_CONCURRENT_FAULTS
            ):
                await asyncio.sleep(0.05)
            if number >= plan.faults:
                await asyncio.gather(*in_progress)
                if not Stats(workload.history, workload.proxy.fault_counts).missing():
                    return
            inject = tasks.create_task(nemesis.inject(kind, Random(f"{plan.seed} fault {number}")))
            in_progress.add(inject)
            inject.add_done_callback(in_progress.discard)


def _tracebacks(federation):
    """A failure of background work shows only in the log."""
    return [
        Violation("no broker fails", f"{broker.log.name} has {count} tracebacks")
        for broker in federation.processes
        if (count := broker.log.read_text().count("Traceback (most recent call last)"))
    ]


def _kill_all(federation):
    for broker in federation.processes:
        if hasattr(broker, "process"):
            broker.kill()


def _save_artifacts(folder, history, federation):
    """The brokers' logs and SQLite's files are in the folder already."""
    history.save(folder / "history.jsonl")
    postgres = federation.postgres
    shutil.copy(postgres.folder / "log", folder / "postgresql.log")
    for operated in federation.sites.values():
        if operated.engine == "postgresql":
            subprocess.run(
                [postgres.bin / "pg_dump", "-f", folder / f"{operated.name}.sql", operated.database]
            )

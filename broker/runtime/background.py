"""Work that no request waits for. Every process runs it, and the database keeps them from clashing."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

from broker.base.errors import Overloaded
from broker.runtime.context import Context
from broker.telemetry import metrics

log = logging.getLogger(__name__)

TICK_SECONDS = 0.25


class PeriodicJob(NamedTuple):
    run: Callable[[Context], Awaitable[object]]
    every: float = TICK_SECONDS


class BackgroundTasks:
    """Tasks that a chore starts and does not wait for, at most one under each name.

    A call to a silent peer takes its whole deadline, and must not delay an expiry or another peer.
    """

    def __init__(self, ctx: Context) -> None:
        self._running: dict[str, asyncio.Task[object]] = {}
        ctx.cleanup.push_async_callback(self.stop)

    def start(self, name: str, work: Callable[[], Awaitable[object]]) -> None:
        if name not in self._running:
            self._running[name] = asyncio.create_task(_succeeds(name, work))
            self._running[name].add_done_callback(lambda _: self._running.pop(name))

    async def stop(self) -> None:
        await _cancel(self._running.values())


@asynccontextmanager
async def running(ctx: Context, periodic_jobs: Iterable[PeriodicJob]) -> AsyncIterator[None]:
    tasks = [asyncio.create_task(_repeat(ctx, chore)) for chore in periodic_jobs]
    try:
        yield
    finally:
        await _cancel(tasks)
        await ctx.singleton(BackgroundTasks).stop()


async def all_of(work: Iterable[Coroutine[Any, Any, object]]) -> None:
    """Run these together. A failure is raised only once all have ended, so it cannot starve the rest."""
    for outcome in await asyncio.gather(*work, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome


async def _repeat(ctx: Context, chore: PeriodicJob) -> None:
    name = f"{chore.run.__module__}.{chore.run.__name__}"
    while True:
        went_well = await _succeeds(name, lambda: chore.run(ctx))
        await asyncio.sleep(chore.every if went_well else max(chore.every, 1))


async def _succeeds(name: str, work: Callable[[], Awaitable[object]]) -> bool:
    try:
        await work()
    except Overloaded as outage:
        log.warning("%s is waiting for the database: %s", name, *getattr(outage, "__notes__", ["busy"])[:1])
    except Exception:
        log.exception("%s failed", name)
        metrics.BACKGROUND_FAILURES.inc()
    else:
        return True
    return False


async def _cancel(tasks: Iterable[asyncio.Task[object]]) -> None:
    stopping = list(tasks)
    for task in stopping:
        task.cancel()
    await asyncio.gather(*stopping, return_exceptions=True)

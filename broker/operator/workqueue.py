"""A work queue as Kubernetes controllers have: one run for each key at a time, and no lost wake-up."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field

from broker.base.errors import Overloaded
from broker.kube.cluster import ClusterError
from broker.telemetry import metrics

log = logging.getLogger(__name__)

MAX_RUNNING = 128
MAX_BACKOFF_SECONDS = 15


@dataclass
class ReconcileResult:
    """One run of a job, in which it says what should make it run again."""

    topics: set[str] = field(default_factory=set)
    requeue_after: float | None = None
    cooldown: float = 0
    """The least time before the next run, for a job that a busy flavor would wake without pause."""

    def subscribe(self, *topics: str | None) -> None:
        """Run again when one of these is announced: see `Operator.topics_of`."""
        self.topics.update(filter(None, topics))


Job = Callable[[ReconcileResult], Awaitable[None]]


class WorkQueue:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._dirty: set[str] = set()
        self._running: dict[str, asyncio.Task[None]] = {}
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._failures: dict[str, int] = {}
        self._topics: dict[str, set[str]] = {}
        self._subscribers: dict[str, set[str]] = defaultdict(set)
        self._is_closed = False
        self._slots = asyncio.Semaphore(MAX_RUNNING)

    def add(self, key: str, job: Job) -> None:
        self._jobs[key] = job
        self._enqueue(key)

    def publish(self, topics: Iterable[str]) -> None:
        for key in {key for topic in topics for key in self._subscribers.get(topic, ())}:
            self._enqueue(key)

    async def drain(self, seconds: float) -> None:
        """Start nothing more, and give the jobs that are under way this long."""
        self._is_closed = True
        if self._running:
            await asyncio.wait(list(self._running.values()), timeout=seconds)

    async def close(self) -> None:
        tasks = list(self._running.values())
        self._is_closed = True
        for timer in self._timers.values():
            timer.cancel()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _enqueue(self, key: str) -> None:
        self._dirty.add(key)
        if timer := self._timers.pop(key, None):
            timer.cancel()
        if key not in self._running and not self._is_closed:  # kopf's thread may deliver a last few
            self._running[key] = asyncio.create_task(self._work(key))

    async def _work(self, key: str) -> None:
        result = ReconcileResult()
        while key in self._dirty:
            async with self._slots:
                if self._is_closed:
                    return
                self._dirty.discard(key)
                result = await self._run(key)
            await asyncio.sleep(result.cooldown)
        del self._running[key]
        if result.requeue_after is not None:
            self._timers[key] = asyncio.get_running_loop().call_later(
                result.requeue_after, self._enqueue, key
            )
        elif key not in self._topics:
            del self._jobs[key]

    async def _run(self, key: str) -> ReconcileResult:
        result = ReconcileResult()
        try:
            await self._jobs[key](result)
        except Exception as error:
            failures = self._failures[key] = self._failures.get(key, 0) + 1
            if not isinstance(error, ClusterError | Overloaded):
                log.exception("%s failed", key)
                metrics.BACKGROUND_FAILURES.inc()
            elif failures > 2:  # one conflict with another writer is routine
                log.warning("%s is waiting: %s", key, error)
            return ReconcileResult(requeue_after=min(0.05 * 2 ** min(failures, 10), MAX_BACKOFF_SECONDS))
        self._failures.pop(key, None)
        self._subscribe(key, result.topics)
        return result

    def _subscribe(self, key: str, topics: set[str]) -> None:
        before = self._topics.pop(key, set())
        for topic in before - topics:
            self._subscribers[topic].discard(key)
            if not self._subscribers[topic]:
                del self._subscribers[topic]
        for topic in topics - before:
            self._subscribers[topic].add(key)
            self._dirty.add(key)  # it may have been announced while the job ran
        if topics:
            self._topics[key] = topics

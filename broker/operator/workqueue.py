"""A work queue like client-go's: keys are deduplicated, and each is processed by one worker at a time.

A key that is added while its job runs is marked dirty and runs again, so no change is missed. A job that
raises is retried with exponential backoff. A job can also subscribe to topics, which queue it when they are
published.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field

from broker.base.errors import Overloaded
from broker.kube.cluster import ClusterError
from broker.runtime.background import backoff
from broker.telemetry import metrics

log = logging.getLogger(__name__)

MAX_RUNNING = 128
FIRST_BACKOFF_SECONDS = 0.1
MAX_BACKOFF_SECONDS = 15


@dataclass
class ReconcileResult:
    """Says when a job should run again. The queue passes one to each run, and the job fills it in."""

    topics: set[str] = field(default_factory=set)
    requeue_after: float | None = None
    """The seconds after which to run again, even if nothing changes."""
    cooldown: float = 0
    """The minimum seconds before the next run. It throttles a job whose topics are published constantly."""

    def subscribe(self, *topics: str | None) -> None:
        """Run again when one of these topics is published. See `Operator.topic` and `Operator.topics_of`."""
        self.topics.update(filter(None, topics))


ReconcileFunc = Callable[[ReconcileResult], Awaitable[None]]


class WorkQueue:
    def __init__(self) -> None:
        self._jobs: dict[str, ReconcileFunc] = {}
        self._dirty: set[str] = set()
        self._running: dict[str, asyncio.Task[None]] = {}
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._failures: dict[str, int] = {}
        self._topics: dict[str, set[str]] = {}
        self._subscribers: dict[str, set[str]] = defaultdict(set)
        self._is_closed = False
        self._slots = asyncio.Semaphore(MAX_RUNNING)

    def add(self, key: str, job: ReconcileFunc) -> None:
        self._jobs[key] = job
        self._enqueue(key)

    def publish(self, topics: Iterable[str]) -> None:
        """Queue every job that subscribes to one of the topics."""
        for key in {key for topic in topics for key in self._subscribers.get(topic, ())}:
            self._enqueue(key)

    async def drain(self, seconds: float) -> None:
        """Stop starting jobs, and wait up to `seconds` for those that are running."""
        self._is_closed = True
        if self._running:
            await asyncio.wait(list(self._running.values()), timeout=seconds)

    async def close(self) -> None:
        """Cancel all running jobs and timers."""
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
        if key not in self._running and not self._is_closed:  # kopf can deliver events after close()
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
            elif failures > 2:  # an occasional conflict with another writer is normal
                log.warning("%s will be retried: %s", key, error)
            delay = backoff(failures, initial=FIRST_BACKOFF_SECONDS, maximum=MAX_BACKOFF_SECONDS)
            return ReconcileResult(requeue_after=delay)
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
            self._dirty.add(key)  # the topic may have been published while the job ran
        if topics:
            self._topics[key] = topics

"""Group commit: decisions that arrive while one transaction is in flight share the next.

There is no timer, so a lone decision waits for nothing. Nobody is answered before the commit is durable.
"""

import asyncio
from collections.abc import Callable
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

from broker.base.errors import BrokerError, Overloaded
from broker.db import UnitOfWork
from broker.db.idempotency import IdempotencyRecord
from broker.ledger.locking import Needs, lock
from broker.runtime.context import Context
from broker.telemetry import logs, metrics

T = TypeVar("T")

MAX_GROUP = 250
MAX_QUEUED = 5000


async def commit(ctx: Context, decide: Callable[[UnitOfWork], T], needs: Needs) -> T:
    """Run `decide` on a book that holds what it needs, and return once its changes are committed.

    If it raises, its changes are dropped and the rest of its group goes on. It may be run more than once.
    """
    result: T = await ctx.singleton(_Queue).join(decide, needs)
    return result


class _Entry(NamedTuple):
    decide: Callable[[UnitOfWork], Any]
    needs: Needs
    answer: asyncio.Future[Any]
    request_id: str | None


class _Queue:
    def __init__(self, ctx: Context) -> None:
        self._db = ctx.db
        self._waiting: list[_Entry] = []
        self._draining: asyncio.Task[None] | None = None
        ctx.cleanup.push_async_callback(self._finish)

    def join(self, decide: Callable[[UnitOfWork], Any], needs: Needs) -> asyncio.Future[Any]:
        if len(self._waiting) >= MAX_QUEUED:
            raise Overloaded(f"{MAX_QUEUED:,} claims are waiting already. Try again shortly.")
        answer = asyncio.get_running_loop().create_future()
        self._waiting.append(_Entry(decide, needs, answer, logs.request_id.get()))
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return answer

    async def _finish(self) -> None:
        if self._draining:
            await self._draining

    async def _drain(self) -> None:
        while self._waiting:
            group, self._waiting = self._waiting[:MAX_GROUP], self._waiting[MAX_GROUP:]
            started = perf_counter()
            await self._commit(group)
            metrics.COMMIT_SECONDS.observe(perf_counter() - started)
            metrics.GROUP_SIZE.observe(len(group))

    async def _commit(self, group: list[_Entry]) -> None:
        async def work(uow: UnitOfWork) -> list[Any]:
            await lock(uow, [entry.needs for entry in group])
            return [_decide(uow, entry) for entry in group]

        try:
            outcomes = await self._db.transact(work, clock=False)
        except Exception as failure:
            if len(group) > 1 and not isinstance(failure, Overloaded):
                # The database refused what one of them wrote. Alone, only that one fails.
                for entry in group:
                    await self._commit([entry])
                return
            outcomes = [failure] * len(group)
        for entry, outcome in zip(group, outcomes, strict=True):
            if entry.answer.cancelled():
                continue
            if isinstance(outcome, Exception):
                entry.answer.set_exception(outcome)
            else:
                entry.answer.set_result(outcome)


def _decide(uow: UnitOfWork, entry: _Entry) -> Any:
    """The decision's result, or the exception that it raised."""
    key = entry.needs.key
    logs.request_id.set(entry.request_id)  # it runs in the queue's task, not in its request's
    try:
        if key:
            key.check(uow.find(IdempotencyRecord, key.id))
        try:
            with uow.savepoint():
                return entry.decide(uow)
        except BrokerError as refusal:
            # A refusal is an outcome too: a delayed copy of the request must not succeed later.
            if key and refusal.status in (404, 409, 502):
                key.keep_refusal(uow, refusal)
            raise
    except Exception as error:
        return error

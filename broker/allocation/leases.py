"""Gives each allocation and handover to one process at a time, and records what came of its turn.

A turn is cut off before its lease ends. So no operator is still building a namespace while another, having
found it gone, gives its capacity back.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import TypeVar

from sqlalchemy import ColumnElement, Integer, bindparam, case, select

from broker.allocation.model import Allocation, Handover, record_event, warning
from broker.base import times
from broker.config.settings import Settings
from broker.contracts.model import Contract, ContractPhase
from broker.db import Now, Prepared, UnitOfWork
from broker.domain.principal import SYSTEM
from broker.runtime.background import BackgroundTasks
from broker.runtime.context import Context

T = TypeVar("T", Allocation, Handover)

_GRACE_SECONDS = 3
_WARNED_END = case(
    ((Contract.c.phase == ContractPhase.ACTIVE) & Contract.c.warn_at.is_(None), Contract.c.expires_at)
)


def due(kind: type[T], contract: ColumnElement[str], *, over: ColumnElement[bool]) -> Prepared:
    """The ids of those whose time has come, or whose contract is `over` or has news of its end."""
    has_news = over | kind.c.ends_at.is_distinct_from(_WARNED_END)
    return Prepared(
        select(kind.c.id)
        .join_from(kind.table, Contract.table, Contract.c.id == contract)
        .where(kind.c.ended_at.is_(None), (kind.c.due_at <= Now()) | has_news)
        .where(kind.c.busy_until.is_(None) | (kind.c.busy_until <= Now()))
        .order_by(kind.c.due_at)
        .limit(bindparam("room", type_=Integer))
    )


async def start(
    ctx: Context,
    kind: type[T],
    query: Prepared,
    work: Callable[[T], Awaitable[object]],
    *,
    seconds: float,
    at_once: int,
) -> None:
    """Start `work`, which must be done within `seconds`, for each one that no other process has taken."""
    running = ctx.singleton(_running).setdefault(kind, set())
    ids = [id for (id,) in await ctx.db.fetch(query, {"room": max(at_once - len(running), 0)})]
    if not ids:
        return

    async def take(uow: UnitOfWork) -> list[T]:
        await uow.load(kind, ids)
        await uow.read_clock()
        until = uow.now + timedelta(seconds=seconds + _GRACE_SECONDS)
        found = [uow.get(kind, id) for id in ids]
        free = [one for one in found if not one.ended_at and (one.busy_until or uow.now) <= uow.now]
        return [uow.put(replace(one, busy_until=until)) for one in free]

    async def run(record: T) -> None:
        try:
            await work(record)
        except asyncio.CancelledError:  # shutting down: the next process need not wait for the lease
            await finish(ctx, record, lambda _, current: current)
            raise
        finally:
            running.discard(record.id)

    for record in await ctx.db.transact(take, clock=False):
        running.add(record.id)
        ctx.singleton(BackgroundTasks).start(f"{record.id} turn {record.busy_until}", partial(run, record))


async def finish(ctx: Context, seen: T, decide: Callable[[UnitOfWork, T], T]) -> None:
    """End a turn with a decision, unless the turn has passed to another."""

    async def work(uow: UnitOfWork) -> None:
        current = await uow.lock(type(seen), seen.id)
        if current and current.busy_until == seen.busy_until:
            uow.put(replace(decide(uow, current), busy_until=None))

    await ctx.db.transact(work)


def noted(uow: UnitOfWork, before: T, after: T, contract: Contract, seconds: float | None) -> T:
    """`after`, with an event for each thing that it changes, and due again after `seconds`."""
    after = replace(after, ends_at=contract.warned_end)
    news = []
    if (after.phase, after.message) != (before.phase, before.message):
        news.append((after.phase.lower(), after.message))
    if after.workload and after.workload != before.workload:
        news.append(("workload", after.workload.message))
    is_refreshed = before.sealed_kubeconfig and after.sealed_kubeconfig not in (
        None,
        before.sealed_kubeconfig,
    )
    if is_refreshed and after.token_expires_at:
        news.append(("refreshed", f"The new token lasts until {times.format_time(after.token_expires_at)}"))
    if after.endpoints and (after.endpoints, after.sealed_credentials) != (
        before.endpoints,
        before.sealed_credentials,
    ):
        news.append(("delivered", f"The service is at {', '.join(after.endpoints)}"))
    if after.ends_at != before.ends_at and contract.is_active:
        news.append(("expiring", warning(after.ends_at)) if after.ends_at else ("extended", "It was renewed"))
    for verb, detail in news:
        record_event(uow, SYSTEM, after, verb, detail)
    return replace(
        after,
        updated_at=uow.now if news else before.updated_at,
        due_at=None if seconds is None else uow.now + timedelta(seconds=seconds),
    )


def pause(settings: Settings, uow: UnitOfWork, record: T, *, settled: bool) -> float:
    """Short while something is awaited, and longer the longer that has gone on."""
    longest = settings.handover_check_seconds
    return longest if settled else min(max((uow.now - record.updated_at).total_seconds() / 8, 0.2), longest)


def _running(_: Context) -> dict[type, set[str]]:
    return {}

"""Prunes what has ended, in small transactions that lock no pool. Contracts and their holds are kept."""

import asyncio
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Select, delete, select

from broker.candidates.solver_links import SolverLink
from broker.config.settings import Settings
from broker.db import Now, Record, UnitOfWork
from broker.db.idempotency import IdempotencyRecord
from broker.discovery.model import Discovery
from broker.events.model import Event
from broker.ledger.model import IS_UNSOLD_AND_ENDED, Hold
from broker.reservation.model import Reservation
from broker.runtime.background import PeriodicJob
from broker.runtime.context import Context
from broker.sales.model import Sale
from broker.solver.model import Solver

KEY_RETENTION = timedelta(hours=24)
BATCH = 500
_PAUSE_SECONDS = 0.02


async def prune(ctx: Context) -> None:
    (now,) = await ctx.db.scalars(select(Now()))
    for kind, ids in _prunable(ctx.settings, now):
        while await ctx.db.scalars(ids.limit(1)) and await _delete(ctx, kind, ids):
            await asyncio.sleep(_PAUSE_SECONDS)  # on SQLite, this is the claims' turn


CHORE = PeriodicJob(prune, every=60)


async def _delete(ctx: Context, kind: type[Record], ids: Select[Any]) -> int:
    # Rows that another transaction has are skipped, so pruning never waits while it holds any.
    batch = ids.limit(BATCH).with_for_update(skip_locked=True, of=kind.table).correlate(None)

    async def work(uow: UnitOfWork) -> int:
        return (await uow.connection.execute(delete(kind.table).where(kind.c.id.in_(batch)))).rowcount

    return await ctx.db.transact(work, clock=False)


def _prunable(settings: Settings, now: datetime) -> Iterator[tuple[type[Record], Select[Any]]]:
    """The ids that may go, table by table, each before those that it refers to."""
    old = now - timedelta(days=settings.retention_days)

    def of(kind: type[Record], *conditions: ColumnElement[bool]) -> tuple[type[Record], Select[Any]]:
        return kind, select(kind.c.id).where(*conditions)

    def none(column: ColumnElement[Any], value: ColumnElement[Any]) -> ColumnElement[bool]:
        return ~select(column).where(column == value).exists()

    yield of(IdempotencyRecord, IdempotencyRecord.c.created_at < now - KEY_RETENTION)
    # A row whose CR exists stays, or the CR would look new and buy again. So does what a solver has made.
    yield of(Solver, Solver.c.ended_at < old, Solver.c.origin.is_(None))
    yield of(
        Reservation,
        Reservation.c.ended_at < old,
        Reservation.c.origin.is_(None),
        Reservation.c.intent.is_(None),
        none(Solver.c.claim, Reservation.c.id),
        none(Reservation.table.alias().c.id, Reservation.c.bundle),
    )
    yield of(
        Discovery,
        Discovery.c.created_at < old,
        Discovery.c.updated_at < old,
        Discovery.c.due_at.is_(None),
        Discovery.c.origin.is_(None),
        none(Solver.c.discovery, Discovery.c.id),
    )
    live_holds = select(Hold.c.id).where(Hold.c.id == SolverLink.c.via, Hold.c.ended_at.is_(None))
    yield of(SolverLink, none(Discovery.c.id, SolverLink.c.via), ~live_holds.exists())

    awaited = select(Reservation.c.hold).where(Reservation.c.intent.is_not(None))
    is_spent = IS_UNSOLD_AND_ENDED & (Hold.c.ended_at < old)
    yield of(Sale, Sale.c.id.in_(select(Hold.c.id).where(is_spent)))
    yield of(Hold, is_spent, Hold.c.id.not_in(awaited), none(Sale.c.id, Hold.c.id))

    # Ids rise with time, so only the lowest need a look, and the time needs no index.
    oldest = Event.table.alias()
    is_old = Event.c.at < now - timedelta(days=settings.event_retention_days)
    yield of(Event, Event.c.id.in_(select(oldest.c.id).order_by(oldest.c.id).limit(BATCH)), is_old)

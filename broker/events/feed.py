"""Reading the audit trail: by the page, or live without ever missing an event."""

import asyncio
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Select, func, select, text

from broker.db import Prepared, paging
from broker.db.columns import Position
from broker.db.paging import Page, PageRequest
from broker.domain.principal import Principal
from broker.events.model import Event
from broker.runtime.context import Context

POLL_SECONDS = 0.1
_BATCH = 500

_NEWEST = Prepared(select(func.coalesce(func.max(Event.c.id), 0)))
_WRITERS = text(
    "SELECT virtualtransaction FROM pg_locks"
    " WHERE relation = 'events'::regclass AND mode = 'RowExclusiveLock'"
    " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
)


@dataclass(frozen=True)
class EventFilter:
    subject: str | None = None
    type: str | None = None
    """A type, or the noun before its dot."""
    actor: str | None = None
    search: str | None = None
    """Text anywhere in the event."""


class _Horizon:
    """The highest id up to which the trail is complete.

    On PostgreSQL, ids are drawn before the commit, so 8 can be visible while 7 is not yet. Whoever drew a
    lower id holds a write lock on the table until it ends: once those writers are gone, no gap can fill.
    """

    def __init__(self, ctx: Context) -> None:
        self._db = ctx.db
        self._asking = asyncio.Lock()
        self._id = 0
        self._asked_at = 0.0

    async def get(self, not_before: float) -> int:
        async with self._asking:
            if self._asked_at < not_before:
                asked_at = time.monotonic()
                ((newest,),) = await self._db.fetch(_NEWEST, {})
                if newest > self._id and not self._db.is_sqlite:
                    writers = set(await self._db.scalars(_WRITERS))
                    while writers:
                        await asyncio.sleep(0.005)
                        writers &= set(await self._db.scalars(_WRITERS))
                self._id, self._asked_at = max(newest, self._id), asked_at
            return self._id


async def latest(ctx: Context) -> int:
    """The id after which `follow` gives exactly the events that are still to come."""
    return await ctx.singleton(_Horizon).get(time.monotonic())


async def page(
    ctx: Context, who: Principal, wanted: EventFilter, window: PageRequest, *, newest_first: bool = False
) -> Page[Event]:
    query = _visible(who, wanted)
    if not newest_first:  # the cursor must not pass an event that is still being committed
        query = query.where(Event.c.id <= await latest(ctx))
    return await paging.read(ctx.db, Event, query, window, by=["id"], descending=newest_first)


async def follow(ctx: Context, who: Principal, wanted: EventFilter, after: int) -> AsyncIterator[list[Event]]:
    """Yield what is new, in order, at each poll. A slow reader holds no connection and no buffer."""
    query = _visible(who, wanted).order_by(Event.c.id).limit(_BATCH)

    async def poll(after: int) -> tuple[list[Event], int]:
        horizon = await ctx.singleton(_Horizon).get(time.monotonic() - POLL_SECONDS / 2)
        if horizon <= after:
            return [], after
        batch = await ctx.db.records(Event, query.where(Event.c.id > after, Event.c.id <= horizon))
        return batch, batch[-1].id if len(batch) == _BATCH else horizon

    while True:
        # A reader may hang up at any moment, and a query that is cancelled takes its connection with it.
        batch, after = await asyncio.shield(poll(after))
        yield batch
        if len(batch) < _BATCH:
            await asyncio.sleep(POLL_SECONDS)


def _visible(who: Principal, wanted: EventFilter) -> Select[Any]:
    query = paging.matching(Event, owner=who.only_owner, subject=wanted.subject, actor=wanted.actor)
    if wanted.type:
        query = query.where(Position(Event.c.type + ".", f"{wanted.type}.") == 1)
    if wanted.search:
        everything = Event.c.type + " " + Event.c.subject + " " + Event.c.actor + " " + Event.c.detail
        query = query.where(Position(func.lower(everything), func.lower(wanted.search)) > 0)
    return query

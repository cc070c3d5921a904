import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Header, Query, Request
from fastapi.sse import EventSourceResponse, format_sse_event
from pydantic import Field

from api.access import Caller, ReaderCaller, authenticate_bearer
from api.connection import is_shutting_down
from api.paging import Items, Paging
from api.routing import RestRoute
from broker.base.errors import BrokerError
from broker.base.schema import Model
from broker.db import paging
from broker.db.paging import PageRequest
from broker.events import feed
from broker.events.feed import EventFilter
from broker.events.model import Event

router = APIRouter(prefix="/v1/events", tags=["Events"], route_class=RestRoute)

KEEP_ALIVE_SECONDS = 10
EventId = Annotated[int, Field(ge=0, lt=2**63)]


class EventView(Model):
    id: int
    at: datetime
    actor: str
    type: str
    subject: str
    detail: str
    owner: str | None = None
    candidate: str | None = None

    @classmethod
    def of(cls, event: Event) -> "EventView":
        return cls.model_construct(**vars(event))


class EventQuery(Paging):
    subject: str | None = None
    """The id of a reservation or a contract, or the name of a flavor, a peer or a token."""
    type: str | None = None
    """Such as `reservation.held`, or `reservation` for all of its kind."""
    actor: str | None = None
    search: str | None = None
    after: EventId | None = None
    """Only events after this id, oldest first. Without it, a stream starts with the next event."""
    order: Literal["oldest", "newest"] = "oldest"


@router.get(
    "",
    response_model=Items[EventView],
    responses={200: {"content": {"text/event-stream": {}}}},
)
async def list_events(
    caller: ReaderCaller,
    request: Request,
    query: Annotated[EventQuery, Query()],
    last_event_id: Annotated[EventId | None, Header()] = None,
) -> Any:
    """List the audit trail.

    With `Accept: text/event-stream`, the response is a live stream that resumes from `Last-Event-ID`.
    """
    filter = EventFilter(query.subject, query.type, query.actor, query.search)
    after = query.after if last_event_id is None else last_event_id
    if "text/event-stream" in request.headers.get("accept", ""):
        start = await feed.latest(caller.ctx) if after is None else after
        headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
        return EventSourceResponse(_stream(caller, request, filter, start), headers=headers)
    page_request = query.page_request
    if after is not None:
        page_request = PageRequest(query.limit, query.cursor or paging.make_cursor([after]))
    newest_first = query.order == "newest" and after is None
    page = await feed.page(caller.ctx, caller.who, filter, page_request, newest_first=newest_first)
    return Items[EventView].of(page, EventView.of)


async def _stream(caller: Caller, request: Request, filter: EventFilter, after: int) -> AsyncIterator[bytes]:
    """Yield events until the token is revoked, the database fails or the server stops."""
    # This id lets a client resume even if it disconnects before the first event.
    yield format_sse_event(id=str(after))
    last_sent_at = time.monotonic()
    with suppress(BrokerError):
        async for batch in feed.follow(caller.ctx, caller.who, filter, after):
            # A disconnect cancels this generator, and a cancelled query would lose its database connection.
            await asyncio.shield(authenticate_bearer(caller.ctx, request))
            if batch or time.monotonic() - last_sent_at > KEEP_ALIVE_SECONDS:
                yield b"".join(map(_format, batch)) or format_sse_event(comment="keep-alive")
                last_sent_at = time.monotonic()
            if is_shutting_down(request.scope):
                return


def _format(event: Event) -> bytes:
    return format_sse_event(id=str(event.id), data_str=EventView.of(event).model_dump_json(exclude_none=True))

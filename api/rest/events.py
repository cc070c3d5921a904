import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import Header, Query, Request
from fastapi.responses import StreamingResponse
from pydantic import Field

from api.connection import is_stopping
from api.routing import READERS, Call, Caller, Items, Paging, Router, bearer
from broker.base.errors import BrokerError
from broker.base.schema import Model
from broker.db import paging
from broker.db.paging import PageRequest
from broker.events import feed
from broker.events.feed import EventFilter
from broker.events.model import Event

router = Router("/v1/events", "Events")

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
    openapi_extra=READERS,
    response_model=Items[EventView],
    responses={200: {"content": {"text/event-stream": {}}}},
)
async def list_events(
    call: Call,
    request: Request,
    query: Annotated[EventQuery, Query()],
    last_event_id: Annotated[EventId | None, Header()] = None,
) -> Any:
    """The audit trail. With `Accept: text/event-stream` it is live, and resumes from `Last-Event-ID`."""
    wanted = EventFilter(query.subject, query.type, query.actor, query.search)
    after = query.after if last_event_id is None else last_event_id
    if "text/event-stream" in request.headers.get("accept", ""):
        start = await feed.latest(call.ctx) if after is None else after
        headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
        return StreamingResponse(_stream(call, request, wanted, start), 200, headers, "text/event-stream")
    window = (
        query.window
        if after is None
        else PageRequest(query.limit, query.cursor or paging.make_cursor([after]))
    )
    newest_first = query.order == "newest" and after is None
    return Items[EventView].of(
        await feed.page(call.ctx, call.who, wanted, window, newest_first=newest_first), EventView.of
    )


async def _stream(call: Caller, request: Request, wanted: EventFilter, after: int) -> AsyncIterator[str]:
    yield f"id: {after}\n\n"  # a reader that drops before the first event still resumes from here
    spoke_at = time.monotonic()
    # It ends when its token is revoked, the database is down or the broker stops. The reader may then resume.
    with suppress(BrokerError):
        async for batch in feed.follow(call.ctx, call.who, wanted, after):
            await asyncio.shield(bearer(call.ctx, request))  # for the same reason as in `follow`
            if batch or time.monotonic() - spoke_at > KEEP_ALIVE_SECONDS:
                yield "".join(map(_frame, batch)) or ": keep-alive\n\n"
                spoke_at = time.monotonic()
            if is_stopping(request):
                return


def _frame(event: Event) -> str:
    return f"id: {event.id}\ndata: {EventView.of(event).model_dump_json(exclude_none=True)}\n\n"

"""Reads the history of an object from the audit trail."""

from api.admin.visit import Visit
from broker.db.paging import PageRequest
from broker.events import feed
from broker.events.feed import EventFilter
from broker.events.model import Event

MAX_EVENTS = 30


async def of(visit: Visit, *subjects: str | None, noun: str | None = None) -> list[Event]:
    """Return events, newest first. `noun` separates a flavor from a peer or a token with the same name."""
    found: list[Event] = []
    for subject in filter(None, subjects):
        filters = EventFilter(subject=subject, type=noun)
        found += (
            await feed.page(visit.ctx, visit.who, filters, PageRequest(MAX_EVENTS), newest_first=True)
        ).items
    return sorted(found, key=lambda event: event.id, reverse=True)[:MAX_EVENTS]

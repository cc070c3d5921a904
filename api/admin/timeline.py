"""The history of one thing, from the audit trail."""

from api.admin.visit import Visit
from broker.db.paging import PageRequest
from broker.events import feed
from broker.events.feed import EventFilter
from broker.events.model import Event

LENGTH = 30


async def of(visit: Visit, *subjects: str | None, noun: str | None = None) -> list[Event]:
    """Newest first. `noun` tells a flavor from a peer or a token of the same name."""
    found: list[Event] = []
    for subject in filter(None, subjects):
        wanted = EventFilter(subject=subject, type=noun)
        found += (await feed.page(visit.ctx, visit.who, wanted, PageRequest(LENGTH), newest_first=True)).items
    return sorted(found, key=lambda event: event.id, reverse=True)[:LENGTH]

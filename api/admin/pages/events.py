"""The page that searches the audit trail."""

from starlette.responses import Response

from api.admin import forms
from api.admin.pager import Pager
from api.admin.routing import ReaderVisit, page_router
from broker.events import feed
from broker.events.feed import EventFilter

router = page_router()


@router.get("/events")
async def index(visit: ReaderVisit) -> Response:
    filters, pager = forms.document(visit.query, ["search", "type", "actor", "subject"]), Pager(visit)
    found = await feed.page(
        visit.ctx, visit.who, EventFilter(**filters), pager.page_request, newest_first=True
    )
    return visit.render("events.html", found=found, pager=pager, is_filtered=bool(filters))

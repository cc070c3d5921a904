"""Routes that every page shares: static files, the endpoint that live pages poll, and the 404 page."""

import mimetypes

from starlette.responses import PlainTextResponse, RedirectResponse, Response

from api.admin.rendering import STATIC, STATIC_VERSION
from api.admin.routing import PublicVisit, ReaderVisit, page_router
from broker.base.errors import NotFound
from broker.events import feed

router = page_router()
_MISSING = "The console has no page at this address."


@router.get("/static/{name}")
async def static(visit: PublicVisit, name: str) -> Response:
    if name not in STATIC:
        raise NotFound(_MISSING)
    # During an upgrade, an old process may get a request for the new version. That must not be cached.
    caching = (
        {"Cache-Control": "max-age=31536000, immutable"} if visit.query.get("v") == STATIC_VERSION else None
    )
    return Response(STATIC[name], headers=caching, media_type=mimetypes.guess_type(name)[0])


@router.get("/latest-change")
async def latest_change(visit: ReaderVisit) -> Response:
    """Return a value that changes with every event.

    Pages poll this instead of streaming, because a browser opens at most six connections to one server.
    """
    return PlainTextResponse(visit.ctx.cipher.fingerprint(b"change %d" % await feed.latest(visit.ctx)))


@router.get("/{rest:path}")
async def not_found(visit: ReaderVisit, rest: str) -> Response:
    if not rest:
        return RedirectResponse(visit.url("overview.show"), 303)
    raise NotFound(_MISSING)

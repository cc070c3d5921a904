from starlette.responses import Response

from api.admin import forms, timeline
from api.admin.pager import Pager
from api.admin.routing import Pages
from api.admin.visit import Visit
from api.routing import ADMINS, READERS
from broker.base import schema
from broker.base.errors import InvalidRequest
from broker.base.schema import Model
from broker.candidates import refresh
from broker.peers import service as peer_service
from broker.peers.service import Outcome, PeerName, PeerRequest
from broker.reservation import overrides, queries

pages = Pages()
RESERVATIONS_SHOWN = 10
_FIELDS = ("url", "token", "caCert", "allowHttp")


class _Named(Model):
    name: PeerName


@pages.get("/peers", READERS)
async def index(visit: Visit) -> Response:
    pager = Pager(visit)
    return visit.render(
        "peers/index.html", found=await peer_service.page(visit.ctx, pager.window), pager=pager
    )


@pages.get("/peers/{name}", READERS)
async def show(visit: Visit, name: str) -> Response:
    peer = await peer_service.get(visit.ctx, name)
    return visit.render("peers/show.html", peer=peer, events=await timeline.of(visit, name, noun="peer"))


@pages.get("/new/peer", ADMINS)
async def new(visit: Visit) -> Response:
    return visit.render("peers/form.html", peer=None, defaults={})


@pages.post("/new/peer", ADMINS, form=new)
async def add(visit: Visit) -> Response:
    name = schema.parse(_Named, forms.document(visit.form, ["name"])).name
    request = schema.parse(PeerRequest, forms.document(visit.form, _FIELDS))
    namesakes = [peer for peer in await peer_service.everyone(visit.ctx) if peer.id == name]
    sent = (request.url, request.token and request.token.get_secret_value(), request.ca_cert)
    # An equal one is this form, sent twice.
    if any((peer.url, peer_service.token_of(visit.ctx, peer), peer.ca_cert) != sent for peer in namesakes):
        raise InvalidRequest.at("name", "a peer has this name already. Edit that one, or choose another")
    await peer_service.put(visit.ctx, visit.who, name, request)
    return await test(visit, name)


@pages.get("/peers/{name}/edit", ADMINS)
async def edit(visit: Visit, name: str) -> Response:
    peer = await peer_service.get(visit.ctx, name)
    defaults = {"url": peer.url, "caCert": peer.ca_cert, "allowHttp": peer.allow_http}
    return visit.render("peers/form.html", peer=peer, defaults=defaults)


@pages.post("/peers/{name}/edit", ADMINS, form=edit)
async def update(visit: Visit, name: str) -> Response:
    peer, body = await peer_service.get(visit.ctx, name), forms.document(visit.form, _FIELDS)
    if peer.sealed_token and "token" not in body:
        if schema.parse(PeerRequest, body).url != peer.url:
            raise InvalidRequest.at("token", "enter it again: a stored token is never sent to a new address")
        body["token"] = peer_service.token_of(visit.ctx, peer)
    await peer_service.put(visit.ctx, visit.who, name, schema.parse(PeerRequest, body))
    return await test(visit, name)


@pages.post("/peers/{name}/test", ADMINS, form=show)
async def test(visit: Visit, name: str) -> Response:
    peer = await refresh.test(visit.ctx, name)
    notice = f"{name} answers, with {peer.detail}." if peer.outcome == Outcome.OK else ""
    return visit.go("peers.show", notice, name=name)


@pages.get("/peers/{name}/remove", ADMINS)
async def ask_to_remove(visit: Visit, name: str) -> Response:
    peer = await peer_service.get(visit.ctx, name)
    standing, count = await queries.standing_with(visit.ctx, name, RESERVATIONS_SHOWN)
    return visit.render("peers/remove.html", peer=peer, standing=standing, count=count)


@pages.post("/peers/{name}/remove", ADMINS, form=ask_to_remove)
async def remove(visit: Visit, name: str) -> Response:
    await overrides.remove_peer(visit.ctx, visit.who, name, force=bool(visit.form.get("force")))
    return visit.go("peers.index", f"{name} is removed.")

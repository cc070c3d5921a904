"""Known peers, with how each last answered."""

import re
import ssl
from dataclasses import replace
from datetime import datetime
from enum import StrEnum
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr, model_validator

from broker import events
from broker.base.errors import InvalidRequest, NotFound
from broker.base.names import LABEL, LOCAL, quoted
from broker.base.schema import Model
from broker.db import Record, UnitOfWork, paging
from broker.db.paging import Page, PageRequest
from broker.domain.principal import Principal
from broker.net import addresses
from broker.runtime.context import Context

PeerName = Annotated[str, Field(pattern=LABEL)]


class Outcome(StrEnum):
    OK = "ok"
    TIMEOUT = "timeout"
    UNREACHABLE = "unreachable"
    REFUSED = "refused"
    INVALID = "invalid"


class Peer(Record, table="peers"):
    id: str
    url: str
    sealed_token: str | None = None
    ca_cert: str | None = None
    allow_http: bool = False
    source: str
    created_at: datetime

    node_id: str | None = None
    extended: bool = False
    """Whether it speaks our extensions. A FLUIDOS node does not."""
    outcome: Outcome | None = None
    detail: str = ""
    latency_ms: float | None = None
    checked_at: datetime | None = None
    seen_at: datetime | None = None
    """When it last gave its whole catalogue, or said that it was unchanged."""
    etag: str | None = None
    revision: int = 0
    """Counts writes to its cached candidates, so that a refresh can tell that another ran beside it."""
    contracts_mark: str | None = None
    """The peer's own mark of how far its changes to our contracts have been read."""


def _address(text: str) -> str:
    url = text.strip() if "://" in text else f"http://{text.strip()}"
    parts = urlsplit(url)
    is_plain = url.isascii() and url.isprintable() and not set(url) & set(" ?#@\\")
    # Parsers disagree on which host `[::1].example.org` names, and that decides where a token may go.
    is_plain = is_plain and bool(re.fullmatch(r"(\[[^]]+\]|[^][:]+)(:\d*)?", parts.netloc))
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or not is_plain:
        raise ValueError("write http://HOST:PORT or https://HOST:PORT, with no user, password or query")
    return url.rstrip("/")


def _header_safe(token: SecretStr) -> SecretStr:
    text = token.get_secret_value().strip()
    if not (text.isascii() and text.isprintable()) or " " in text:
        raise ValueError("must be one word of printable ASCII")
    return SecretStr(text)


def _certificates(pem: str) -> str:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=pem)
    except (ssl.SSLError, ValueError, TypeError):
        raise ValueError("must be one or more PEM certificates") from None
    return pem


def is_loopback(url: str) -> bool:
    return addresses.is_loopback(urlsplit(url).hostname or "")


class PeerRequest(Model):
    url: Annotated[str, Field(max_length=2000), AfterValidator(_address)]
    """The only address at which the peer is ever called."""
    token: Annotated[SecretStr, Field(max_length=4096), AfterValidator(_header_safe)] | None = None
    """A token of the role peer, from the peer's admin. Stored encrypted, and never shown."""
    ca_cert: Annotated[str, Field(max_length=100_000), AfterValidator(_certificates)] | None = None
    """PEM certificates to trust for this peer, in place of the system's."""
    allow_http: bool = False
    """Allows sending the token over plain HTTP to an address that is not loopback."""

    @model_validator(mode="after")
    def _keeps_the_token_private(self) -> "PeerRequest":
        exposed = urlsplit(self.url).scheme == "http" and not is_loopback(self.url)
        if self.token and exposed and not self.allow_http:
            raise ValueError("url is plain HTTP, which exposes the token: use https, or set allowHttp")
        return self


async def put(
    ctx: Context, who: Principal, name: str, request: PeerRequest, source: str = "declared"
) -> tuple[Peer, bool]:
    """Add a peer or change how it is called. Also returns whether it is new."""
    if name == LOCAL:
        raise InvalidRequest.at("name", f"{LOCAL} stands for this broker itself: choose another name")
    token = request.token.get_secret_value() if request.token else None

    async def work(uow: UnitOfWork) -> tuple[Peer, bool]:
        before = await uow.lock(Peer, name)
        peer = before or Peer(id=name, url=request.url, source=source, created_at=uow.now)
        peer = replace(
            peer, url=request.url, ca_cert=request.ca_cert, allow_http=request.allow_http, source=source
        )
        if before == peer and token_of(ctx, peer) == token:
            return peer, False
        events.record(uow, who, "peer.updated" if before else "peer.added", name, f"Called at {peer.url}")
        sealed = ctx.vault.seal(token) if token else None
        return uow.put(replace(peer, sealed_token=sealed, etag=None)), before is None

    return await ctx.db.transact(work)


def token_of(ctx: Context, peer: Peer) -> str | None:
    return peer.sealed_token and ctx.vault.open_often(peer.sealed_token)


async def get(ctx: Context, name: str) -> Peer:
    peer = await ctx.db.find(Peer, name)
    if peer is None:
        raise missing(name)
    return peer


async def everyone(ctx: Context) -> list[Peer]:
    return await ctx.db.records(Peer, paging.matching(Peer).order_by(Peer.c.id))


async def page(ctx: Context, window: PageRequest) -> Page[Peer]:
    return await paging.read(ctx.db, Peer, paging.matching(Peer), window, by=["id"], descending=False)


def missing(name: str) -> NotFound:
    return NotFound(f"There is no peer named {quoted(name)}.")

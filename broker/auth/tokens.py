"""Bearer tokens. Only a hash of each is stored."""

import hashlib
import secrets
from dataclasses import replace
from datetime import datetime
from typing import Annotated

from pydantic import Field, model_validator
from sqlalchemy import Index

from broker import events
from broker.base.errors import Conflict, NotFound, Unauthenticated
from broker.base.names import TOKEN_NAME, quoted
from broker.base.schema import Model
from broker.config.settings import NodeId
from broker.db import Record, UnitOfWork, idempotency, paging
from broker.db.idempotency import DuplicateRequest, IdempotencyKey
from broker.db.paging import Page, PageRequest
from broker.domain.principal import ANONYMOUS, SYSTEM, Limits, Principal, Role
from broker.runtime.context import BriefCache, Context

ADMIN = Principal("admin", Role.ADMIN)


class TokenRequest(Model):
    name: Annotated[str, Field(pattern=TOKEN_NAME)]
    """Owns what the token reserves. A later token of the same name takes that over."""
    role: Role = Role.USER
    node_id: NodeId | None = None
    """For a peer: the buyer that it stands for. Tokens with the same one share their contracts."""
    limits: Limits | None = None

    @model_validator(mode="after")
    def _peers_name_their_node(self) -> "TokenRequest":
        if (self.role == Role.PEER) != (self.node_id is not None):
            raise ValueError("nodeId is required for the role peer, and only for it")
        return self


class Token(Record, table="tokens"):
    id: str
    hash: str
    role: Role
    node_id: str | None
    limits: Limits | None
    created_at: datetime

    @property
    def principal(self) -> Principal:
        name = f"peer:{self.node_id}" if self.role == Role.PEER else self.id
        return Principal(name, self.role, self.limits, node_id=self.node_id)


Index("tokens_by_hash", Token.c.hash, unique=True)


def hashed(secret: str) -> str:
    # Tokens are long and random, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


def _known(ctx: Context) -> BriefCache[Principal]:
    admin = hashed(ctx.settings.secret("admin_token"))

    async def look_up(hash: str) -> Principal:
        if secrets.compare_digest(hash, admin):
            return ADMIN
        for token in await ctx.db.records(Token, paging.matching(Token, hash=hash)):
            return token.principal
        raise Unauthenticated("This token is unknown or revoked. Ask the broker's admin for one.")

    return BriefCache(look_up)


def presented(authorization: str) -> str:
    """The secret in an Authorization header."""
    scheme, _, secret = authorization.partition(" ")
    if scheme.lower() != "bearer" or not secret.strip():
        raise Unauthenticated("Send a token, as the header `Authorization: Bearer TOKEN`.")
    return secret.strip()


async def authenticate(ctx: Context, secret: str) -> Principal:
    return await authenticate_hash(ctx, hashed(secret))


async def authenticate_hash(ctx: Context, hash: str) -> Principal:
    """For a console session, which knows only the hash of the token that opened it."""
    return await ctx.singleton(_known).get(hash)


async def create(
    ctx: Context, who: Principal, request: TokenRequest, key: IdempotencyKey | None = None
) -> tuple[Token, str]:
    """Return the token and its secret."""
    secret = f"brk_{secrets.token_urlsafe(32)}"

    async def work(uow: UnitOfWork) -> Token:
        existing = await uow.lock(Token, request.name)
        await idempotency.check(uow, key)
        if existing or request.name in (ADMIN.name, SYSTEM.name, ANONYMOUS):
            raise Conflict(f"The name {request.name} is taken. Choose another, or revoke that token first.")
        idempotency.keep(uow, key, ctx.vault.seal(secret))
        events.record(uow, who, "token.created", request.name, f"Created with the role {request.role}")
        details = {field: value for field, value in request if field != "name"}
        return uow.put(Token(id=request.name, hash=hashed(secret), created_at=uow.now, **details))

    try:
        return await ctx.db.transact(work), secret
    except DuplicateRequest as first:
        token, secret = await ctx.db.find(Token, request.name), ctx.vault.open(first.result)
        if token is None or token.hash != hashed(secret):
            raise Conflict("The token that this Idempotency-Key made was revoked. Use a new key.") from None
        return token, secret


async def set_limits(ctx: Context, who: Principal, name: str, limits: Limits) -> Token:
    async def work(uow: UnitOfWork) -> Token:
        token = await uow.lock(Token, name) or _missing(name)
        events.record(uow, who, "token.limited", name, f"Limits set to {limits.as_json() or 'none'}")
        return uow.put(replace(token, limits=limits if limits.as_json() else None))

    token = await ctx.db.transact(work)
    ctx.singleton(_known).clear()
    return token


async def revoke(ctx: Context, who: Principal, name: str) -> Token:
    async def work(uow: UnitOfWork) -> Token:
        token = await uow.lock(Token, name) or _missing(name)
        uow.delete(token)
        events.record(uow, who, "token.revoked", name, "Revoked. What it holds stands")
        return token

    token = await ctx.db.transact(work)
    ctx.singleton(_known).clear()
    return token


async def get(ctx: Context, name: str) -> Token:
    return await ctx.db.find(Token, name) or _missing(name)


async def page(ctx: Context, window: PageRequest) -> Page[Token]:
    return await paging.read(ctx.db, Token, paging.matching(Token), window, by=["id"], descending=False)


def _missing(name: str) -> Token:
    raise NotFound(f"There is no token named {quoted(name)}.")

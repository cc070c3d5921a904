"""Console sessions, and the one-use links that open one.

A session stands for the token that opened it and has no rights of its own, so revoking the token ends it.
Only hashes are stored, of the token and of the session's own secret.
"""

import secrets
from datetime import datetime, timedelta

from sqlalchemy import delete, select

from broker import events
from broker.auth import tokens
from broker.base.errors import Forbidden, Unauthenticated
from broker.db import Now, Record, UnitOfWork
from broker.domain.principal import Principal, Role
from broker.runtime.context import Context

SESSION_LIFE = timedelta(hours=12)
LINK_LIFE = timedelta(minutes=15)


class Session(Record, table="sessions"):
    id: str
    token_hash: str
    is_link: bool
    """A link's code opens no page. It can only be exchanged for a session, once."""
    expires_at: datetime


async def sign_in(ctx: Context, token: str) -> str:
    """Return the secret of a new session."""
    token_hash = tokens.hashed(token)
    who = await _person(ctx, token_hash)

    async def work(uow: UnitOfWork) -> str:
        _record_event(uow, who, "opened", "Signed in to the console")
        return await _issue(uow, token_hash, is_link=False)

    return await ctx.db.transact(work)


async def make_link(ctx: Context, token: str) -> tuple[str, datetime]:
    """Return a code that is good for one sign-in as this token, and when it expires."""
    token_hash = tokens.hashed(token)
    who = await _person(ctx, token_hash)

    async def work(uow: UnitOfWork) -> tuple[str, datetime]:
        _record_event(uow, who, "invited", "Made a link that signs in to the console once")
        return await _issue(uow, token_hash, is_link=True), uow.now + LINK_LIFE

    return await ctx.db.transact(work)


async def follow_link(ctx: Context, code: str) -> str:
    """Use up a link, and return the secret of a new session."""
    spent = Unauthenticated("This link was used already, or it has expired. Sign in with a token.")
    link = await _live(ctx, code, is_link=True)
    if link is None:
        raise spent
    who = await _person(ctx, link.token_hash)

    async def work(uow: UnitOfWork) -> str:
        if not await uow.lock(Session, link.id):
            raise spent
        uow.delete(link)
        _record_event(uow, who, "opened", "Signed in to the console with a link")
        return await _issue(uow, link.token_hash, is_link=False)

    return await ctx.db.transact(work)


async def identify(ctx: Context, secret: str) -> Principal:
    session = await _live(ctx, secret, is_link=False)
    if session is None:
        raise Unauthenticated("Your session has ended. Sign in again.")
    return await _person(ctx, session.token_hash)


async def sign_out(ctx: Context, who: Principal, secret: str) -> None:
    async def work(uow: UnitOfWork) -> None:
        if session := await uow.lock(Session, tokens.hashed(secret)):
            uow.delete(session)
            _record_event(uow, who, "closed", "Signed out of the console")

    await ctx.db.transact(work)


async def _person(ctx: Context, token_hash: str) -> Principal:
    who = await tokens.authenticate_hash(ctx, token_hash)
    if who.role == Role.PEER:
        raise Forbidden("This token is for a peer broker. The console needs a viewer, user or admin token.")
    return who


async def _live(ctx: Context, secret: str, *, is_link: bool) -> Session | None:
    query = select(Session.table).where(
        Session.c.id == tokens.hashed(secret), Session.c.is_link == is_link, Session.c.expires_at > Now()
    )
    return next(iter(await ctx.db.records(Session, query)), None)


async def _issue(uow: UnitOfWork, token_hash: str, *, is_link: bool) -> str:
    # Rows come only from here, so clearing the expired ones here keeps the table small without a sweep.
    await uow.connection.execute(delete(Session.table).where(Session.c.expires_at <= uow.now))
    secret, until = secrets.token_urlsafe(32), uow.now + (LINK_LIFE if is_link else SESSION_LIFE)
    uow.put(Session(id=tokens.hashed(secret), token_hash=token_hash, is_link=is_link, expires_at=until))
    return secret


def _record_event(uow: UnitOfWork, who: Principal, verb: str, detail: str) -> None:
    events.record(uow, who, f"session.{verb}", who.name, detail, owner=who.name)

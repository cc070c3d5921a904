"""The reservations that someone may have to act on, and what owners have in use."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Select, func, select

from broker.db import among, paging
from broker.domain.principal import Principal
from broker.ledger.model import Account
from broker.reservation.model import Phase, Reservation, stands_with
from broker.runtime.context import Context


async def unanswered(ctx: Context, who: Principal, limit: int) -> list[Reservation]:
    """Those whose seller has left a call unanswered, oldest first."""
    query = _visible(who).where(Reservation.c.intent.is_not(None), Reservation.c.problem.is_not(None))
    return await ctx.db.records(Reservation, query.order_by(Reservation.c.updated_at).limit(limit))


async def not_renewed(ctx: Context, who: Principal, limit: int) -> list[Reservation]:
    """Purchases that will run out because their renewal was refused, soonest first."""
    query = _with_deadline(who, Phase.PURCHASED).where(
        Reservation.c.intent.is_(None), Reservation.c.problem.is_not(None)
    )
    return await ctx.db.records(Reservation, query.limit(limit))


async def held(ctx: Context, who: Principal, limit: int) -> list[Reservation]:
    """Holds that wait to be purchased, the first to expire first."""
    return await ctx.db.records(Reservation, _with_deadline(who, Phase.HELD).limit(limit))


async def self_renewing(ctx: Context, contracts: Collection[str]) -> set[str]:
    """Which of these contracts the broker renews before their end."""
    query = select(Reservation.c.contract).where(
        among(Reservation.c.contract, contracts), Reservation.c.auto_renew, Reservation.c.problem.is_(None)
    )
    return set(await ctx.db.scalars(query))


async def standing_with(ctx: Context, peer: str, limit: int) -> tuple[list[Reservation], int]:
    """Some of those that removing the peer would end, and how many there are."""
    standing = stands_with(peer)
    (count,) = await ctx.db.scalars(select(func.count()).where(standing))
    query = select(Reservation.table).where(standing).order_by(Reservation.c.id).limit(limit)
    return await ctx.db.records(Reservation, query), count


async def accounts(ctx: Context, owners: Collection[str]) -> dict[str, Account]:
    """What each of these owners has held and bought, as their limits count it."""
    found = await ctx.db.records(Account, select(Account.table).where(among(Account.c.id, owners)))
    return {owner: Account(id=owner) for owner in owners} | {account.id: account for account in found}


def _visible(who: Principal) -> Select[Any]:
    """Without bundles, since their items stand for them."""
    return paging.matching(Reservation, owner=who.only_owner).where(Reservation.c["items"].is_(None))


def _with_deadline(who: Principal, phase: Phase) -> Select[Any]:
    query = _visible(who).where(Reservation.c.due_at.is_not(None), Reservation.c.phase == phase)
    return query.order_by(Reservation.c.due_at)

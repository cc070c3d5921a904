"""Currency rates, as the admin set them."""

import json
from decimal import Decimal

from sqlalchemy import select

from broker.db import UnitOfWork
from broker.domain.money import Rates
from broker.runtime.context import BriefCache, Context, Fact

_FACT = "rates"
# The row that always exists, so that it can stand as the lock for the rates, which may not.
_GUARD = select(Fact.c.id).where(Fact.c.id == "currency")


def _cache(ctx: Context) -> BriefCache[Rates]:
    async def look_up(id: str) -> Rates:
        return _parse(ctx, await ctx.db.find(Fact, id))

    return BriefCache(look_up)


async def current(ctx: Context) -> Rates:
    return await ctx.singleton(_cache).get(_FACT)


async def pinned(ctx: Context, uow: UnitOfWork) -> Rates:
    """The rates, which cannot change until this transaction ends. Take them before any other lock."""
    await uow.connection.execute(_GUARD.with_for_update(read=True))
    await uow.load(Fact, [_FACT], lock=False)
    return _parse(ctx, uow.find(Fact, _FACT))


async def lock(ctx: Context, uow: UnitOfWork) -> Rates:
    """The rates, for the one transaction that may `store` others."""
    await uow.connection.execute(_GUARD.with_for_update())
    return await pinned(ctx, uow)


def store(uow: UnitOfWork, rates: Rates) -> None:
    uow.put(Fact(id=_FACT, value=json.dumps({code: f"{rate:f}" for code, rate in sorted(rates.items())})))


def forget(ctx: Context) -> None:
    ctx.singleton(_cache).clear()


def _parse(ctx: Context, fact: Fact | None) -> Rates:
    stored = json.loads(fact.value) if fact else {}
    return {code: Decimal(rate) for code, rate in stored.items()} | {ctx.settings.currency: Decimal(1)}

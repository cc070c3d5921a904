"""Changing a currency's rate, and with it the rank of every candidate priced in that currency."""

from decimal import Decimal

from sqlalchemy import bindparam, select, update

from broker import events
from broker.base.errors import InvalidRequest
from broker.candidates.model import PeerFlavor
from broker.db import UnitOfWork
from broker.domain.money import Rates
from broker.domain.principal import Principal
from broker.flavors import rates
from broker.flavors.listing import Listing, costs
from broker.flavors.service import Flavor
from broker.runtime.context import Context

_BATCH = 2000


async def set_rate(ctx: Context, who: Principal, currency: str, rate: Decimal | None) -> Rates:
    """Say what one unit of `currency` is worth in the broker's own. None makes it unconvertible."""
    own = ctx.settings.currency
    if currency == own:
        raise InvalidRequest.at("currency", f"{own} is this broker's own currency, and its rate is always 1")
    if rate == 0:
        raise InvalidRequest.at("rate", "must be more than 0")

    async def work(uow: UnitOfWork) -> Rates:
        before = await rates.lock(ctx, uow)
        if before.get(currency) == rate:
            return before
        after = {code: value for code, value in {**before, currency: rate}.items() if value}
        rates.store(uow, after)
        for kind in (Flavor, PeerFlavor):
            await _reprice(uow, kind, currency, after)
        detail = f"1 {currency} is {rate:f} {own}" if rate else f"{currency} can no longer be converted"
        events.record(uow, who, "rate.changed", currency, detail)
        return after

    changed = await ctx.db.transact(work)
    rates.forget(ctx)
    return changed


async def _reprice(uow: UnitOfWork, kind: type[Listing], currency: str, current: Rates) -> None:
    priced = (
        select(kind.c.id, kind.c.offer).where(kind.c.currency == currency).order_by(kind.c.id).limit(_BATCH)
    )
    write = update(kind.table).where(kind.c.id == bindparam("listing"))
    after = ""
    while rows := (await uow.connection.execute(priced.where(kind.c.id > after))).all():
        await uow.connection.execute(write, [{"listing": id, **costs(offer, current)} for id, offer in rows])
        after = rows[-1].id

from typing import Annotated

from fastapi import APIRouter

from api.access import AdminCaller, Caller, ReaderCaller
from api.openapi import examples
from api.routing import RestRoute
from broker.base.schema import Model
from broker.candidates import repricing
from broker.domain.money import Currency, Money, Rates
from broker.flavors import rates

router = APIRouter(prefix="/v1/rates", tags=["Currency rates"], route_class=RestRoute)


class RatesView(Model):
    currency: str
    """The broker's own, in which all costs are shown."""
    rates: dict[str, Money]
    """What one unit of each currency is worth in it."""


class Rate(Model):
    rate: Money


def _view(caller: Caller, current: Rates) -> RatesView:
    return RatesView(currency=caller.ctx.settings.currency, rates=dict(current))


@router.get("")
async def list_rates(caller: ReaderCaller) -> RatesView:
    return _view(caller, await rates.current(caller.ctx))


@router.put("/{currency}")
async def set_rate(
    caller: AdminCaller, currency: Currency, body: Annotated[Rate, examples(usd={"rate": "0.92"})]
) -> RatesView:
    return _view(caller, await repricing.set_rate(caller.ctx, caller.who, currency, body.rate))


@router.delete("/{currency}")
async def delete_rate(caller: AdminCaller, currency: Currency) -> RatesView:
    """Costs in this currency become unknown, and rank last."""
    return _view(caller, await repricing.set_rate(caller.ctx, caller.who, currency, None))

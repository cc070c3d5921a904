from typing import Annotated

from api.routing import ADMINS, READERS, Call, Caller, Router, examples
from broker.base.schema import Model
from broker.candidates import repricing
from broker.domain.money import Currency, Money, Rates
from broker.flavors import rates

router = Router("/v1/rates", "Currency rates")


class RatesView(Model):
    currency: str
    """The broker's own, in which all costs are shown."""
    rates: dict[str, Money]
    """What one unit of each currency is worth in it."""


class Rate(Model):
    rate: Money


def _view(call: Caller, current: Rates) -> RatesView:
    return RatesView(currency=call.ctx.settings.currency, rates=dict(current))


@router.get("", openapi_extra=READERS)
async def list_rates(call: Call) -> RatesView:
    return _view(call, await rates.current(call.ctx))


@router.put("/{currency}", openapi_extra=ADMINS)
async def set_rate(
    call: Call, currency: Currency, body: Annotated[Rate, examples(usd={"rate": "0.92"})]
) -> RatesView:
    return _view(call, await repricing.set_rate(call.ctx, call.who, currency, body.rate))


@router.delete("/{currency}", openapi_extra=ADMINS)
async def delete_rate(call: Call, currency: Currency) -> RatesView:
    """Costs in this currency become unknown, and rank last."""
    return _view(call, await repricing.set_rate(call.ctx, call.who, currency, None))

from starlette.responses import Response

from api.admin import forms
from api.admin.routing import Pages
from api.admin.visit import Visit
from api.routing import ADMINS, READERS
from broker.base import schema
from broker.base.errors import NotFound
from broker.base.names import quoted
from broker.base.schema import Model
from broker.candidates import currencies, repricing
from broker.domain.money import Currency, Money
from broker.flavors import rates

pages = Pages()


class _Rate(Model):
    currency: Currency
    rate: Money


@pages.get("/rates", READERS)
async def index(visit: Visit) -> Response:
    current, in_use = await rates.current(visit.ctx), await currencies.in_use(visit.ctx)
    foreign = sorted({*current, *in_use} - {visit.ctx.settings.currency})
    return visit.render("rates/index.html", foreign=foreign, rates=current, in_use=in_use)


@pages.post("/rates", ADMINS, form=index)
async def set_rate(visit: Visit) -> Response:
    new = schema.parse(_Rate, forms.document(visit.form, _Rate.model_fields))
    await repricing.set_rate(visit.ctx, visit.who, new.currency, new.rate)
    return visit.go("rates.index", f"1 {new.currency} is now {new.rate:f} {visit.ctx.settings.currency}.")


@pages.get("/rates/{code}/remove", ADMINS)
async def ask_to_remove(visit: Visit, code: str) -> Response:
    if code not in await rates.current(visit.ctx):
        raise NotFound(f"There is no rate for {quoted(code)}.")
    return visit.render("rates/remove.html", code=code, priced=(await currencies.in_use(visit.ctx))[code])


@pages.post("/rates/{code}/remove", ADMINS, form=ask_to_remove)
async def remove(visit: Visit, code: str) -> Response:
    await repricing.set_rate(visit.ctx, visit.who, code, None)
    return visit.go("rates.index", f"The rate for {code} is removed.")

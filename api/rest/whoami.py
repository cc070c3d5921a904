from fastapi import APIRouter

import broker
from api.access import ReaderCaller
from api.routing import RestRoute
from broker.base.schema import Model
from broker.domain.principal import Limits, Role

router = APIRouter(prefix="/v1/whoami", tags=["Tokens"], route_class=RestRoute)


class BrokerView(Model):
    node_id: str
    public_url: str
    """The address that peers are told."""
    currency: str
    version: str


class CallerView(Model):
    name: str
    role: Role
    limits: Limits | None = None
    broker: BrokerView


@router.get("")
async def whoami(caller: ReaderCaller) -> CallerView:
    """Who the token stands for, and at which broker."""
    settings = caller.ctx.settings
    here = BrokerView(
        node_id=caller.ctx.node_id,
        public_url=settings.public_url,
        currency=settings.currency,
        version=broker.__version__,
    )
    return CallerView(name=caller.who.name, role=caller.who.role, limits=caller.who.limits, broker=here)

import broker
from api.routing import READERS, Call, Router
from broker.base.schema import Model
from broker.domain.principal import Limits, Role

router = Router("/v1/whoami", "Tokens")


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


@router.get("", openapi_extra=READERS)
async def whoami(call: Call) -> CallerView:
    """Who the token stands for, and at which broker."""
    settings = call.ctx.settings
    here = BrokerView(
        node_id=call.ctx.node_id,
        public_url=settings.public_url,
        currency=settings.currency,
        version=broker.__version__,
    )
    return CallerView(name=call.who.name, role=call.who.role, limits=call.who.limits, broker=here)

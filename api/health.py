"""Probes. They need no token, and tell nothing but yes or no."""

from fastapi import Request

from api.routing import ANYONE, Router
from broker.base.errors import Overloaded
from broker.base.schema import Model
from broker.operations import readiness

router = Router("", "Health")


class Health(Model):
    status: str = "ok"


@router.get("/healthz", openapi_extra=ANYONE)
async def check_liveness() -> Health:
    """The process is running."""
    return Health()


@router.get("/readyz", openapi_extra=ANYONE)
async def check_readiness(request: Request) -> Health:
    """The database answers, and takes writes."""
    if obstacle := await readiness.obstacle(request.state.ctx):
        raise Overloaded(obstacle)
    return Health()

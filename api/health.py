"""Probes. They need no token, and tell nothing but yes or no."""

import asyncio

from fastapi import Request
from sqlalchemy import select

from api.routing import ANYONE, Router
from broker.db import Now
from broker.errors import Overloaded
from broker.schema import Model

router = Router("", "Health")


class Health(Model):
    status: str = "ok"


@router.get("/healthz", openapi_extra=ANYONE)
async def check_liveness() -> Health:
    """The process is running."""
    return Health()


@router.get("/readyz", openapi_extra=ANYONE)
async def check_readiness(request: Request) -> Health:
    """The database answers."""
    try:
        async with asyncio.timeout(3):
            await request.state.ctx.db.rows(select(Now()))
    except TimeoutError:
        raise Overloaded("The database does not answer.") from None
    return Health()

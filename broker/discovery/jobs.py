"""Refreshes subscriptions. The job has a single key, so that all that are due share one call to each peer."""

from sqlalchemy import literal, select

from broker.db import Now
from broker.discovery import service
from broker.discovery.model import Discovery
from broker.runtime.background import PeriodicJob
from broker.runtime.context import Context

_BATCH = 500
_DUE = select(Discovery).where(Discovery.due_at <= Now())


async def _refresh_subscriptions(ctx: Context, _: str) -> None:
    await service.refresh_all(ctx, await ctx.db.all(_DUE.order_by(Discovery.due_at).limit(_BATCH)))


REFRESH_SUBSCRIPTIONS = PeriodicJob(
    "refresh-subscriptions", _refresh_subscriptions, due=select(literal("all")).where(_DUE.exists())
)

JOBS = [REFRESH_SUBSCRIPTIONS]

"""Updates PostgreSQL's planner statistics after a bulk load of listings.

Until a table that has grown is analyzed, the planner takes it for small, and a search sorts every listing
instead of reading an index. Autovacuum would correct that only after a minute or more. ANALYZE also makes
every connection plan its prepared statements again.
"""

from sqlalchemy import text

from broker.flavors.model import Listing
from broker.ledger import Pool
from broker.runtime.background import PeriodicJob, enqueue
from broker.runtime.context import Context

BULK_LOAD = 500
"""The number of new listings from which a write counts as a bulk load."""


def analyze_after_load(ctx: Context, model: type[Listing], new_listings: int) -> None:
    """Call this after the listings are committed."""
    if new_listings >= BULK_LOAD and not ctx.db.is_sqlite:
        for table in (model.unit_cost_model, model, Pool):
            enqueue(ctx, ANALYZE, table.__tablename__)


async def analyze(ctx: Context, table: str) -> None:
    statement = text(f"ANALYZE (SKIP_LOCKED) {table}")
    await ctx.db.transact_on_connection(lambda connection: connection.execute(statement))


ANALYZE = PeriodicJob("analyze", analyze)
"""This job is only enqueued, and never polled."""

"""What is read of a candidate to show it, and how those rows become candidates."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, null

from broker.candidates import solver_links
from broker.candidates.model import Candidate, Summary
from broker.candidates.solver_links import Solvers
from broker.db import Now
from broker.db.driver import Rows
from broker.domain import slices
from broker.domain.amounts import Amounts
from broker.flavors import rates
from broker.flavors.listing import Listing
from broker.flavors.service import Flavor
from broker.ledger import Pool
from broker.peers.service import Outcome, Peer
from broker.runtime.context import Context

_NO_SOLVERS = Solvers()
_POOL = len(Summary._fields)


def columns(kind: type[Listing]) -> Sequence[ColumnElement[Any]]:
    """For a query that joins the listing with its pool, and a peer's flavor also with its peer."""
    health = (Now(), null()) if kind is Flavor else (Peer.c.seen_at, Peer.c.outcome)
    return [*(kind.c[name] for name in Summary._fields), *Pool.c, *health, solver_links.exist_for(kind.c.id)]


async def candidates(ctx: Context, rows: Rows, asked: Amounts) -> list[Candidate]:
    """Each priced for the asked slice."""
    current, found = await rates.current(ctx), []
    solvers = await solver_links.solvers_of(ctx, [row[0] for row in rows if row[-1]])
    for row in rows:
        listing, pool, (seen_at, outcome, _) = Summary._make(row[:_POOL]), Pool.from_row(row, _POOL), row[-3:]
        wanted = slices.cut(listing.offer, asked, free := pool.free)
        cost = slices.cost_of(listing.offer, wanted, current)
        seen_at, stale = seen_at or listing.updated_at, outcome not in (None, Outcome.OK)
        found.append(
            Candidate(listing, pool, free, seen_at, stale, wanted, cost, *solvers.get(pool.id, _NO_SOLVERS))
        )
    return found

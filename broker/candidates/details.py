"""The columns that are read to show a candidate, and how rows of them become candidates."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import FromClause, SQLColumnExpression, false, func, literal_column

from broker.base.names import LOCAL
from broker.candidates import solver_links
from broker.candidates.model import Candidate, ListingSummary
from broker.db import Now
from broker.domain import slices
from broker.domain.amounts import Amounts
from broker.flavors import rates
from broker.flavors.model import Flavor, Listing
from broker.ledger import Pool
from broker.peers.model import Outcome, Peer
from broker.runtime.context import Context

Details = Sequence[Any]
"""The values of `columns`. The first is the candidate's id."""

_POOL_COLUMNS = Pool.__table__.columns.keys()
_POOL_START = len(ListingSummary._fields)


def join_pool_and_peer(source: FromClause, model: type[Listing]) -> FromClause:
    """Join a source that includes the listings with the other tables that `columns` reads."""
    source = source.join(Pool.__table__, Pool.id == model.id)
    return source if model is Flavor else source.join(Peer.__table__, Peer.id == model.peer)


def columns(model: type[Listing]) -> list[SQLColumnExpression[Any]]:
    seen_at = Now() if model is Flavor else func.coalesce(Peer.seen_at, model.updated_at)
    is_stale = false() if model is Flavor else func.coalesce(Peer.outcome != Outcome.OK, false())
    return [
        *(getattr(model, name) for name in ListingSummary._fields),
        *Pool.__table__.columns,
        seen_at.label("seen_at"),
        is_stale.label("is_stale"),
        (literal_column("0") if model is Flavor else Peer.data_grace_seconds).label("data_grace_seconds"),
        solver_links.has_link(model.id).label("has_link"),
    ]


async def to_candidates(ctx: Context, rows: Sequence[Details], asked: Amounts) -> list[Candidate]:
    """Return the candidates, each priced for the slice that a request for `asked` would get."""
    current_rates = await rates.current(ctx)
    solvers = await solver_links.solvers_of(ctx, [row[0] for row in rows if row[-1]])
    candidates = []
    for row in rows:
        listing = ListingSummary(*row[:_POOL_START])
        *pool_values, seen_at, is_stale, grace, _ = row[_POOL_START:]
        grace = ctx.settings.data_grace_seconds if listing.peer == LOCAL else grace
        pool = Pool(**dict(zip(_POOL_COLUMNS, pool_values, strict=True)))
        granted = slices.slice_for(listing.offer, asked, free := pool.free)
        cost = slices.cost_of(listing.offer, granted, current_rates)
        linked = solvers.get(listing.id, ())
        candidates.append(Candidate(listing, pool, free, seen_at, is_stale, granted, cost, grace, linked))
    return candidates

"""The cheapest matches, without reading every row.

A slice costs at least its flavor's price for one unit of any resource times the units asked for, and each
such price has an index. So the first rows of each index give some matches, and a cost below which nothing
further along can lie. Usually that settles it. If not, the cost of those matches bounds a second look.
"""

from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any

from sqlalchemy import (
    Double,
    Select,
    and_,
    bindparam,
    case,
    false,
    null,
    select,
    true,
)

from broker.candidates import details, ranking
from broker.candidates.model import PeerFlavor
from broker.candidates.ranking import Expression, Shape, Terms
from broker.db import Prepared
from broker.db.driver import Rows
from broker.flavors.service import Flavor
from broker.runtime.context import Context

_KEY = itemgetter(0, 1)


async def find(ctx: Context, shape: Shape, values: dict[str, Any]) -> Rows:
    """Rows of the cost as `ranking` scales it, the id that breaks a tie, a floor, and any details."""
    tables = (True, False)
    first_walks = await ctx.db.fetch_all([(_walks(is_own, shape)[0], values) for is_own in tables])
    best: list[Sequence[Any]] = []
    for is_own, rows in zip(tables, first_walks, strict=True):
        best += await _of_table(ctx, is_own, shape, values, rows)
    return sorted(best, key=_KEY)[: shape.limit]


async def _of_table(ctx: Context, is_own: bool, shape: Shape, values: dict[str, Any], first: Rows) -> Rows:
    found: dict[str, Sequence[Any]] = {}
    for number, walk in enumerate(_walks(is_own, shape)):
        rows = await ctx.db.fetch(walk, values) if number else first
        found.update((row[1], row) for row in rows)
        best = sorted(found.values(), key=_KEY)[: shape.limit]
        # Every row that this walk has not reached sorts after its last row's floor.
        if len(rows) < shape.limit or _KEY(best[-1]) <= (rows[-1][2], rows[-1][1]):
            return best
    # A little over, since the cost was rounded.
    ceiling = (best[-1][0] + 1) / ranking.COST_SCALE * (1 + 1e-12)
    return await ctx.db.fetch(_bounded(is_own, shape), values | {"ceiling": ceiling})


def _matching(terms: Terms, floor: Expression) -> Select[*tuple[Any, ...]]:
    # As one opaque test: taken one by one, the planner guesses that few rows pass, and sorts them all.
    passes = case((and_(true(), *terms.constraints(), *terms.after()), true()), else_=false())
    shown = details.columns(terms.kind) if terms.shape.with_details else ()
    query = select(terms.cost().label("cost"), terms.c.id, floor, *shown).select_from(terms.source)
    return query.where(*terms.scope(), passes).limit(terms.shape.limit_sql)


@lru_cache(maxsize=256)
def _walks(is_own: bool, shape: Shape) -> Sequence[Prepared]:
    terms = Terms(Flavor if is_own else PeerFlavor, shape)
    seek = []
    if "after_id" in shape.parameters and not terms.named:
        # With no amounts the cost is the indexed price itself, so a later page starts at its cursor.
        ((price, _),) = terms.floors()
        seek = [
            price >= (bindparam("after_score", type_=Double) - 1.0) * (1 - 1e-12) / float(ranking.COST_SCALE)
        ]
    return [
        Prepared(_matching(terms, ranking.scaled(unit * units)).where(*seek).order_by(unit, terms.c.id))
        for unit, units in terms.floors()
    ]


@lru_cache(maxsize=256)
def _bounded(is_own: bool, shape: Shape) -> Prepared:
    terms = Terms(Flavor if is_own else PeerFlavor, shape)
    ceiling = bindparam("ceiling", type_=Double)
    within = [unit <= ceiling / units for unit, units in terms.floors()]
    return Prepared(_matching(terms, null()).where(*within).order_by("cost", terms.c.id))

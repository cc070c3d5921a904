"""A selector in SQL: what matches, in which order, and what comes nearest.

The statement depends only on which fields the selector sets, so it is built once for each such shape and
the values travel as parameters. `Selector.lacks` says the same in Python, and a test holds them together.
"""

from collections.abc import Iterator
from functools import lru_cache, reduce
from operator import add
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Double,
    FromClause,
    Integer,
    Select,
    Text,
    bindparam,
    case,
    cast,
    func,
    literal_column,
    select,
    tuple_,
    union_all,
)

from broker.candidates.model import PeerFlavor
from broker.db.columns import PLAIN_TEXT, Greatest, Least, Position
from broker.domain.amounts import ESSENTIAL
from broker.domain.selectors import BOUNDED, Selector
from broker.flavors import listing
from broker.flavors.listing import UNKNOWN, Listing
from broker.flavors.service import Flavor
from broker.ledger import Pool
from broker.ledger.model import TOTAL_OVERHANG
from broker.peers.service import Outcome, Peer

Expression = ColumnElement[Any]

_WORDS = ("architecture", "gpu_model", "country", "peer", "category")
_ZERO: Expression = literal_column("0", Integer)
_ONE: Expression = literal_column("1", Integer)
# Costs are compared in whole trillionths, so that rounding noise cannot separate two equal ones.
COST_SCALE = 10**12


class Shape(NamedTuple):
    parameters: frozenset[str]
    type: str
    sort: str
    limit: int
    only_available: bool = True
    only_fresh: bool = False
    with_details: bool = False
    """Read all that it takes to show each, and save the second query."""
    when_empty: bool = False
    """Take every pool as if nothing of it were in use."""

    @property
    def limit_sql(self) -> Expression:
        """In the text, since PostgreSQL would plan anew at each run for a limit that is a parameter."""
        return literal_column(str(int(self.limit)), Integer)

    def numbered(self, prefix: str) -> list[str]:
        count = sum(name.startswith(prefix) for name in self.parameters)
        return [f"{prefix}{index}" for index in range(count)]


def parameters(selector: Selector) -> dict[str, Any]:
    values: dict[str, Any] = {"type": selector.type}
    values |= {word: text.casefold() for word in _WORDS if (text := getattr(selector, word)) is not None}
    for resource, bound in selector.bounds.items():
        values |= {f"min_{resource}": bound.min} if bound.min else {}
        values |= {} if bound.max is None else {f"max_{resource}": bound.max}
    terms = listing.terms(selector.labels or {}, selector.tags or ())
    values |= {f"term_{index}": term for index, term in enumerate(terms)}
    values |= {f"prefer_{index}": peer.casefold() for index, peer in enumerate(selector.prefer or ())}
    if selector.max_cost_per_hour is not None:
        millionths = int(selector.max_cost_per_hour * 10**6)  # shown costs are rounded up to these
        values["max_cost"] = millionths * (COST_SCALE / 10**6) * (1 + 1e-15)
    return values


def scaled(cost: Expression) -> Expression:
    return func.round(cost * literal_column(f"{COST_SCALE:e}"), type_=Double)


class Terms:
    """The expressions of one shape over one of the two tables of listings."""

    def __init__(self, kind: type[Listing], shape: Shape) -> None:
        self.kind, self.c, self.shape, self.is_own = kind, kind.c, shape, kind is Flavor
        self.source: FromClause = kind.table.join(Pool.table)
        if not self.is_own:
            self.source = self.source.join(Peer.table, Peer.c.id == kind.c.peer)
        self.named = [resource for resource in BOUNDED if f"min_{resource}" in shape.parameters]

    def free(self, resource: str) -> Expression:
        pool = Pool.c
        if self.shape.when_empty:
            return pool[f"capacity_{resource}"]
        return pool[f"capacity_{resource}"] - pool[f"used_{resource}"] - pool[f"elsewhere_{resource}"]

    def granted(self, resource: str) -> Expression:
        """`slices.round_up` of the asked amount, or the least that any slice takes."""
        grain, step = self.c[f"grain_{resource}"], self.c[f"step_{resource}"]
        if resource not in self.named:
            return grain
        asked = bindparam(f"min_{resource}", type_=BigInteger)
        rounded = (asked + step - _ONE) // step * step
        return Greatest(asked, grain, Least(rounded, Pool.c[f"capacity_{resource}"]))

    def cost(self) -> Expression:
        if self.named:
            parts = [self.c[f"{resource}_cost"] * self.granted(resource) for resource in self.named]
            cost: Expression = Greatest(self.c.least_cost, *parts)
        else:
            cost = self.c.least_cost if self.shape.type == "Service" else self.c.whole_cost
        return scaled(cost)

    def floors(self) -> list[tuple[Expression, Expression]]:
        """Indexed prices, each with a number of units at which it is no more than `cost`."""
        one: Expression = cast(_ONE, Double)
        if not self.named:
            return [(self.c.least_cost if self.shape.type == "Service" else self.c.whole_cost, one)]
        asked = {r: cast(bindparam(f"min_{r}", type_=BigInteger), Double) for r in self.named}
        return [*((self.c[f"{r}_cost"], units) for r, units in asked.items()), (self.c.least_cost, one)]

    def key(self) -> tuple[Expression, Expression, Expression]:
        return self.preference(), self.score(), self.c.id

    def after(self) -> list[Expression]:
        """Past the cursor, if there is one."""
        if "after_id" not in self.shape.parameters:
            return []
        kinds: dict[str, Any] = {"preference": BigInteger(), "score": Double(), "id": PLAIN_TEXT}
        return [tuple_(*self.key()) > tuple_(*(bindparam(f"after_{n}", type_=t) for n, t in kinds.items()))]

    def scope(self) -> list[Expression]:
        """What even a miss must meet."""
        return [self.c.type == bindparam("type"), *([] if self.is_own else [self.c.listed])]

    def constraints(self) -> list[Expression]:
        return [*self._figures(), *self._words()]

    def _words(self) -> Iterator[Expression]:
        for word in _WORDS:
            if word in self.shape.parameters:
                yield func.coalesce(self.c[word], "") == bindparam(word, type_=Text)
        for term in self.shape.numbered("term_"):
            yield Position(self.c.terms, bindparam(term, type_=Text)) > _ZERO

    def _figures(self) -> Iterator[Expression]:
        given = self.shape.parameters
        needed = self.named
        if self.shape.only_available:
            needed = sorted({*needed, *(["instances"] if self.shape.type == "Service" else ESSENTIAL)})
            fits = TOTAL_OVERHANG == _ZERO
            yield Pool.c.selling if self.shape.when_empty else Pool.c.selling & fits
        for resource in needed:
            yield self.free(resource) >= self.granted(resource)
        for resource in BOUNDED:
            if f"max_{resource}" in given and not self.shape.when_empty:
                yield self.free(resource) <= bindparam(f"max_{resource}", type_=BigInteger)
        if "max_cost" in given:
            yield self.cost() <= bindparam("max_cost", type_=Double)
        if self.shape.only_fresh and not self.is_own:
            yield Peer.c.outcome == Outcome.OK

    def preference(self) -> Expression:
        peers = self.shape.numbered("prefer_")
        ranks = [(self.c.peer == bindparam(peer), rank) for rank, peer in enumerate(peers)]
        return case(*ranks, else_=len(peers)) if peers else cast(_ZERO, Integer)

    def score(self) -> Expression:
        match self.shape.sort:
            case "fit" if self.named:
                return reduce(add, [self._ratio(self.free(r) - self.granted(r), r) for r in self.named])
            case "fit":
                return cast(self.free("instances" if self.shape.type == "Service" else "cpu"), Double)
            case "latency":
                measured = [_ZERO] if self.is_own else [Peer.c.latency_ms, UNKNOWN]
                return func.coalesce(self.c.latency, *measured)
            case "carbon":
                return self.c.carbon
        return self.cost()

    def distance(self) -> Expression:
        """How many words and labels are wrong, then how many figures fail, then by what part."""
        failures: list[Expression] = [case((met, _ZERO), else_=_ONE) for met in self._figures()]
        weight = len(failures) + 1
        failures += [case((met, _ZERO), else_=weight) for met in self._words()]
        gaps = [self._ratio(Greatest(self.granted(r) - self.free(r), _ZERO), r) for r in self.named]
        return reduce(add, [*failures, *(Least(gap, _ONE) / (len(BOUNDED) + 1.0) for gap in gaps)])

    def _ratio(self, amount: Expression, resource: str) -> Expression:
        return cast(amount, Double) / cast(bindparam(f"min_{resource}", type_=BigInteger), Double)


@lru_cache(maxsize=256)
def matches(shape: Shape) -> Select[Any]:
    """Rows of (preference, score, id), best first, after those of the parameters `after_*` if given."""

    def of(terms: Terms) -> Select[Any]:
        preference, score, id = terms.key()
        query = select(preference.label("preference"), score.label("score"), id).select_from(terms.source)
        return query.where(*terms.scope(), *terms.constraints(), *terms.after())

    return _best(shape, of(Terms(Flavor, shape)), of(Terms(PeerFlavor, shape)))


@lru_cache(maxsize=256)
def misses(shape: Shape) -> Select[Any]:
    """Rows of (distance, id) of those that do not match, nearest first."""

    def of(terms: Terms) -> Select[Any]:
        distance = terms.distance()
        query = select(distance.label("distance"), terms.c.id).select_from(terms.source)
        return query.where(*terms.scope(), distance > _ZERO)

    return _best(shape, of(Terms(Flavor, shape)), of(Terms(PeerFlavor, shape)))


def _best(shape: Shape, own: Select[Any], peers: Select[Any]) -> Select[Any]:
    both = union_all(own, peers).subquery()
    return select(both).order_by(*both.c).limit(shape.limit_sql)

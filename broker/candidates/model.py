"""A candidate, and the cache of peers' flavors behind it."""

from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from sqlalchemy import Index

from broker.base.errors import NotFound
from broker.base.names import LOCAL, peer_of, quoted
from broker.domain import slices
from broker.domain.amounts import Amounts
from broker.domain.offers import Offer
from broker.flavors.listing import Listing, index_costs
from broker.flavors.service import Flavor
from broker.ledger import Pool


class PeerFlavor(Listing, table="candidates"):
    """A peer's flavor. Own flavors are read from their own table, so there is no copy to fall behind."""

    listed: bool = True
    """False once its seller has withdrawn it. The row stays for the holds that still stand on it."""


Index("candidates_by_peer", PeerFlavor.c.peer)
index_costs(PeerFlavor)


def listing_kind(candidate: str) -> type[Listing]:
    return Flavor if peer_of(candidate) == LOCAL else PeerFlavor


class Summary(NamedTuple):
    """A listing without the columns that only serve a search."""

    id: str
    peer: str
    name: str
    offer: Offer
    updated_at: datetime


class Candidate(NamedTuple):
    listing: Summary
    pool: Pool
    free: Amounts
    seen_at: datetime
    stale: bool
    """Its peer did not answer when last asked, so the figures may be out of date."""
    slice: Amounts
    """What the selector's amounts come to on this flavor. All of it, if there were none."""
    cost_per_hour: Decimal | None
    """Of the slice."""
    solver_id: str | None = None
    interested_solver_ids: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return self.listing.id

    @property
    def available(self) -> bool:
        return slices.has_room(self.listing.offer, self.free)


def missing(id: str) -> NotFound:
    return NotFound(f"There is no candidate {quoted(id)}. It may have been withdrawn: run a discovery.")

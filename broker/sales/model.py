"""A remote buyer's hold, with the terms that its contract will have."""

from datetime import datetime
from typing import Annotated, NamedTuple

from broker.contracts.model import Contract
from broker.db import Record, References
from broker.db.idempotency import IdempotencyKey
from broker.domain.money import Price
from broker.flavors.service import Flavor
from broker.ledger import Hold, Needs
from broker.peers.wire import Identity


class Sale(Record, table="sales"):
    """It has no phase of its own: its hold, of the same id, says how it stands."""

    id: Annotated[str, References("holds.id")]
    owner: str
    buyer: Identity
    candidate: str
    flavor: str
    price: Price | None
    duration_seconds: int
    sealed_configuration: str | None
    contract: str
    """The id that its contract has, or will have."""
    created_at: datetime

    def needs(self, key: IdempotencyKey | None = None) -> Needs:
        reads = [(Hold, self.id), (Flavor, self.candidate)]
        return Needs(pools=[self.candidate], locks=[(Contract, self.contract)], reads=reads, key=key)


class Deal(NamedTuple):
    """A sale as it stood at `now`."""

    sale: Sale
    hold: Hold
    contract: Contract | None
    now: datetime

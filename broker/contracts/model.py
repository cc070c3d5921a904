"""A contract is a purchased hold, with its price and its end. Contracts are kept for ever."""

from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from typing import Annotated

from sqlalchemy import Index

from broker.db import Record, References, sparse_index
from broker.domain.amounts import Amounts
from broker.domain.money import Price
from broker.domain.offers import Offer
from broker.ledger import Hold, Needs, Pool


class Side(StrEnum):
    BOUGHT = "bought"
    """From a peer."""
    SOLD = "sold"
    """To a peer."""
    LOCAL = "local"
    """By one of this broker's users, of one of its own flavors."""


class ContractPhase(StrEnum):
    ACTIVE = "Active"
    ENDING = "Ending"
    """Over, but its capacity is not yet free: a handover is being torn down, or a seller must be told."""
    ENDED = "Ended"


class EndReason(StrEnum):
    RELEASED = "released"
    EXPIRED = "expired"
    REVOKED = "revoked"


class Contract(Record, table="contracts"):
    id: str
    side: Side
    phase: ContractPhase = ContractPhase.ACTIVE
    owner: str
    buyer: str
    """A node id, like `seller`."""
    seller: str
    candidate: str
    flavor: str
    offer: Offer
    """The flavor as it was at the purchase."""
    hold: Annotated[str, References("holds.id")]
    transaction: str
    """The seller's id of the hold."""
    seller_contract: str | None = None
    """For a bought contract: the seller's id of it, which is ours too unless that could not be."""
    resources: Amounts
    price: Price | None
    cost_per_hour: Decimal | None
    """At the rates of its purchase or last renewal."""
    sealed_configuration: str | None
    duration_seconds: int
    expires_at: datetime | None = None
    warn_at: datetime | None = None
    due_at: datetime | None = None
    """When this package's sweep ends it. A buyer's contract is ended by its reservation instead."""
    handed_over: bool = False
    flag: str | None = None
    end_reason: EndReason | None = None
    created_at: datetime
    changed_at: datetime | None = None
    ended_at: datetime | None = None

    @property
    def needs(self) -> Needs:
        """What a decision that may end it needs."""
        return Needs(pools=[self.candidate], locks=[(Contract, self.id)], reads=[(Hold, self.hold)])

    @property
    def is_active(self) -> bool:
        return self.phase == ContractPhase.ACTIVE

    @property
    def warned_end(self) -> datetime | None:
        """Its end, from the warning of it until it is renewed or over."""
        return self.expires_at if self.is_active and not self.warn_at else None

    def trouble(self, pool: Pool) -> str | None:
        """Why an admin should look at it. A shrunken flavor is read off the pool, so it cannot be missed."""
        if self.phase != ContractPhase.ACTIVE:
            return None
        if not any(pool.overhang):
            return self.flag
        if not any(pool.capacity):
            return "Its flavor is gone. Release the contract, or have its seller offer the flavor again."
        remedy = "Release a contract, or have its seller restore the flavor."
        return f"Its flavor shrank below what is sold, by {pool.overhang}. {remedy}"


Index("contracts_by_hold", Contract.c.hold, unique=True)
Index("contracts_by_age", Contract.c.created_at, Contract.c.id)
Index("contracts_by_owner", Contract.c.owner, Contract.c.created_at, Contract.c.id)
sparse_index("contracts_live_by_candidate", Contract.c.candidate, where=Contract.c.ended_at.is_(None))
sparse_index("contracts_by_seller_contract", Contract.c.seller_contract)
sparse_index("contracts_by_warning", Contract.c.warn_at)
sparse_index("contracts_by_due", Contract.c.due_at)
sparse_index("contracts_by_change", Contract.c.changed_at)

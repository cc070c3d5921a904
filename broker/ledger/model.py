"""The ledger's three tables."""

from datetime import datetime
from enum import StrEnum
from functools import reduce
from operator import add
from typing import Annotated

from sqlalchemy import CheckConstraint, literal_column

from broker.db import Record, References, Spread, sparse_index
from broker.domain.amounts import NOTHING, RESOURCES, Amounts


class Pool(Record, table="pools"):
    """The figures of one candidate, under the same id. A pool is never deleted."""

    id: str
    capacity: Spread
    used: Spread = NOTHING
    """Held plus sold."""
    overhang: Spread = NOTHING
    """How far `used` exceeds a capacity that its owner shrank. Only a shrink raises it."""
    elsewhere: Spread = NOTHING
    """For a peer's flavor: what its seller last said that others have taken."""
    sold: Amounts = NOTHING
    open_holds: int = 0
    selling: bool
    version: int = 0
    """Rises with every change, so the sum over all pools tells whether a catalogue has changed."""
    restocked_at: datetime

    @property
    def is_open(self) -> bool:
        return self.selling and not any(self.overhang)

    @property
    def free(self) -> Amounts:
        if not self.is_open:
            return NOTHING
        return self.capacity.minus(self.used.plus(self.elsewhere) if any(self.elsewhere) else self.used)


for _resource in RESOURCES:
    Pool.table.append_constraint(
        CheckConstraint(
            f"used_{_resource} BETWEEN 0 AND capacity_{_resource} + overhang_{_resource}",
            name=f"{_resource}_not_oversold",
        )
    )

TOTAL_OVERHANG = reduce(add, [Pool.c[f"overhang_{resource}"] for resource in RESOURCES])
"""Above 0 while a pool is shrunk below what is in use."""


class HoldState(StrEnum):
    """held -> sold -> returned, or held -> released, or held -> expired."""

    HELD = "held"
    SOLD = "sold"
    RELEASED = "released"
    EXPIRED = "expired"
    RETURNED = "returned"


class Hold(Record, table="holds"):
    id: str
    pool: Annotated[str, References("pools.id")]
    owner: str
    amounts: Spread
    state: HoldState
    expires_at: datetime | None
    """Set only while held, and not even then while a seller's answer is unknown."""
    ended_at: datetime | None = None
    """When the amounts went back to the pool."""


sparse_index("holds_by_expiry", Hold.c.expires_at)
# Written out, because an index's condition cannot be matched against a parameter.
IS_UNSOLD_AND_ENDED = Hold.c.ended_at.is_not(None) & (Hold.c.state != literal_column("'returned'"))
sparse_index("holds_by_end", Hold.c.ended_at, where=IS_UNSOLD_AND_ENDED)
sparse_index("holds_live_by_owner", Hold.c.owner, where=Hold.c.ended_at.is_(None))


class Account(Record, table="accounts"):
    """What one owner has held and bought over all pools, so that a limit is checked without a sum."""

    id: str
    used: Amounts = NOTHING
    open_holds: int = 0

"""Pools and holds: the only code that changes a capacity figure.

A pool's row lock guards the pool, its holds and whatever stands on them. Changes are plain functions of a
`Book`; `commit` runs many of them in one transaction.
"""

from broker.ledger.entries import extend, hold, release, require_live, sell, set_capacity, stop_selling
from broker.ledger.group_commit import commit
from broker.ledger.locking import Needs, lock
from broker.ledger.model import Hold, HoldState, Pool
from broker.ledger.queries import expire_due, held_by

__all__ = [
    "Hold",
    "HoldState",
    "Needs",
    "Pool",
    "commit",
    "expire_due",
    "extend",
    "held_by",
    "hold",
    "lock",
    "release",
    "require_live",
    "sell",
    "set_capacity",
    "stop_selling",
]

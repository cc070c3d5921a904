"""Pools and holds. This is the only package that changes how much of a pool is in use.

A pool's row lock guards the pool, its holds, and the contracts on those holds. A change is a `Command`, and
`commit` runs many commands in one transaction. `holds` has the steps that commands are made of.
"""

from broker.ledger.command import Command, Needs, RowId
from broker.ledger.group_commit import GroupUnitOfWork, commit
from broker.ledger.holds import (
    check_claim,
    extend,
    hold,
    keep,
    release,
    require_held,
    retake,
    sell,
    set_capacity,
    stop_selling,
    take_over,
    transfer,
)
from broker.ledger.locking import lock
from broker.ledger.model import Account, Hold, HoldState, Pool

__all__ = [
    "Account",
    "Command",
    "GroupUnitOfWork",
    "Hold",
    "HoldState",
    "Needs",
    "Pool",
    "RowId",
    "check_claim",
    "commit",
    "extend",
    "hold",
    "keep",
    "lock",
    "release",
    "require_held",
    "retake",
    "sell",
    "set_capacity",
    "stop_selling",
    "take_over",
    "transfer",
]

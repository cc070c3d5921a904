"""Joins the history and the books into one case for each reserve, for the checker to judge."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from tests.faults.federation import FLAVORS, GIB
from tests.faults.history import OK, Operation

RESOURCES = ("cpu", "memory", "pods")


@dataclass
class Trace:
    """All that is known of one reserve and what followed from it."""

    reserve: Operation
    rows: list[Any]
    """The reservations that bear its key, of which there should be one at most."""
    later: list[Operation] = field(default_factory=list)
    seller: str | None = None
    bought: Any = None
    """The contract at the buyer."""
    sold: Any = None
    """The contract at the seller, which is the same row if the flavor is the buyer's own."""

    def __str__(self):
        return " ".join([self.reserve.key, *(row.id for row in self.rows), "at", self.reserve.broker])

    @property
    def request(self):
        return self.reserve.body

    def of_kind(self, *kinds):
        return [operation for operation in self.later if operation.kind in kinds]

    def acknowledgements(self, phase):
        """Each (operation, call) in which the client was shown the reservation in this phase."""
        return [
            (operation, call)
            for operation in (self.reserve, *self.later)
            for call in operation.calls
            if call.outcome == OK and call.reply["phase"] == phase
        ]

    @property
    def release_requested_at(self):
        """From then on it may be gone, whatever was promised."""
        return min((operation.began for operation in self.of_kind("release", "revoke")), default=math.inf)


@dataclass
class RunRecord:
    history: Any
    snapshots: dict[str, Any]
    final_claims: list[Operation]
    """Those for whole flavors, once all was quiet."""

    def __post_init__(self):
        self.operations = [operation for operation in self.history.operations if operation.calls]
        rows, by_subject = defaultdict(list), defaultdict(list)
        for name, snapshot in self.snapshots.items():
            for row in snapshot.reservations.values():
                rows[name, row.solver_id].append(row)
        for operation in self.operations:
            by_subject[operation.subject].append(operation)
        self._by_hold = {
            (name, contract.hold): contract
            for name, snapshot in self.snapshots.items()
            for contract in snapshot.contracts.values()
        }
        self.traces = [
            self._trace(operation, rows[operation.broker, operation.key], by_subject)
            for operation in self.operations
            if operation.kind == "reserve"
        ]

    def _trace(self, reserve, rows, by_subject):
        trace = Trace(reserve, rows)
        # By what the client was told too, so that a reservation whose row is lost keeps its story.
        ids = {row.id for row in rows} | {call.reply.get("id") for call in reserve.calls} - {None}
        trace.later = [operation for id in ids for operation in by_subject[id]]
        for row in rows[:1]:
            trace.seller, _ = locate(reserve.broker, row.candidate)
            trace.bought = self.snapshots[reserve.broker].contracts.get(row.contract)
            trace.sold = self._by_hold.get((trace.seller, row.transaction or row.hold))
            trace.later += by_subject[row.contract] if row.contract else []
        return trace


def locate(broker, candidate):
    """The seller and the flavor."""
    peer, flavor = candidate.split(".")
    return broker if peer == "local" else peer, flavor


def capacity(flavor):
    cpu, memory, pods = FLAVORS[flavor]
    return cpu * 1000, memory * GIB, pods


def amounts_in_reply(reservation):
    shown = reservation["resources"]
    return int(shown["cpu"]) * 1000, int(shown["memory"].removesuffix("Gi")) * GIB, shown["pods"]


def amounts_in_row(row, prefix):
    return tuple(getattr(row, f"{prefix}_{resource}") for resource in RESOURCES)


def expiry_in_reply(reservation):
    return datetime.fromisoformat(reservation["expiresAt"]).timestamp()

"""Joins the history and the database snapshots into one trace for each reservation request."""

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
    """One reservation request, with the later operations and the rows that belong to it."""

    reserve: Operation
    rows: list[Any]
    """The reservations made under the request's key. There should be at most one."""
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
        """Return each (operation, call) whose reply showed the reservation in this phase."""
        return [
            (operation, call)
            for operation in (self.reserve, *self.later)
            for call in operation.calls
            if call.outcome == OK and call.reply["phase"] == phase
        ]

    @property
    def release_requested_at(self):
        """From this time on the reservation may have ended, whatever was acknowledged before."""
        return min((operation.began for operation in self.of_kind("release", "revoke")), default=math.inf)


@dataclass
class RunRecord:
    """The input of the checker."""

    history: Any
    snapshots: dict[str, Any]
    final_claims: list[Operation]
    """The claims for whole flavors that were made after the brokers had settled."""

    def __post_init__(self):
        self.operations = [operation for operation in self.history.operations if operation.calls]
        rows, by_subject = defaultdict(list), defaultdict(list)
        for name, snapshot in self.snapshots.items():
            for row in snapshot.reservations.values():
                rows[name, row.solver_id].append(row)
        for operation in self.operations:
            by_subject[operation.subject].append(operation)
        self._by_hold = {
            (name, contract.first_hold): contract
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
        # The ids in replies count too, so that a reservation whose row was lost keeps its operations.
        ids = {row.id for row in rows} | {call.reply.get("id") for call in reserve.calls} - {None}
        trace.later = [operation for id in ids for operation in by_subject[id]]
        for row in rows[:1]:
            trace.seller, _ = locate(reserve.broker, row.candidate)
            trace.bought = self.snapshots[reserve.broker].contracts.get(row.contract)
            trace.sold = self._by_hold.get((trace.seller, row.transaction or row.hold))
            trace.later += by_subject[row.contract] if row.contract else []
        return trace


def locate(broker, candidate):
    """Return the candidate's seller and flavor."""
    peer, flavor = candidate.split(".")
    return broker if peer == "local" else peer, flavor


def capacity(flavor):
    cpu, memory, pods = FLAVORS[flavor]
    return cpu * 1000, memory * GIB, pods


def amounts_in_reply(reservation):
    shown = reservation["resources"]
    return int(shown["cpu"]) * 1000, int(shown["memory"].removesuffix("Gi")) * GIB, shown["pods"]


def amounts_in_column(amounts):
    return tuple(amounts.get(resource, 0) for resource in RESOURCES)


def expiry_in_reply(reservation):
    return datetime.fromisoformat(reservation["expiresAt"]).timestamp()

"""The history of a run: the clients' operations, the messages on the network, and the injected faults.

Times are this machine's, which is also the clock of every database in the run.
"""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

OK, FAILED, UNKNOWN = OUTCOMES = ("ok", "failed", "unknown")


@dataclass(slots=True)
class Call:
    """One attempt, as its client saw it."""

    began: float
    ended: float
    status: int | None
    reply: dict[str, Any]

    @property
    def outcome(self):
        if self.status in (200, 201):
            return OK
        if self.status and (400 <= self.status < 500 or self.reply.get("code") == "peer-unreachable"):
            return FAILED
        return UNKNOWN


@dataclass(slots=True)
class Operation:
    """One request of a client, with all its attempts, which share an idempotency key."""

    kind: str
    broker: str
    key: str
    subject: str | None
    """The id of the reservation, or of the contract for a revocation. It is None for `reserve`."""
    body: dict[str, Any] | None
    calls: list[Call] = field(default_factory=list)

    @property
    def began(self):
        return self.calls[0].began

    @property
    def result(self):
        """The first call with a definite outcome, or else the last."""
        return next((call for call in self.calls if call.outcome != UNKNOWN), self.calls[-1])

    @property
    def outcome(self):
        return self.result.outcome

    @property
    def code(self):
        return self.result.reply.get("code")

    @property
    def is_decided(self):
        """Whether a broker granted or refused it. A failure to reach the seller is not a decision."""
        return self.outcome != UNKNOWN and self.code != "peer-unreachable"


@dataclass(slots=True)
class Delivery:
    """A request that reached a broker, whether or not its reply arrived."""

    began: float
    ended: float
    process: str
    request: str
    key: str | None
    fault: str | None
    status: int | None


@dataclass(slots=True)
class Fault:
    began: float
    ended: float
    kind: str
    target: str


@dataclass
class History:
    operations: list[Operation] = field(default_factory=list)
    deliveries: list[Delivery] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    def save(self, file):
        """Write the entries as JSON lines, ordered by their start."""
        entries = [*(op for op in self.operations if op.calls), *self.deliveries, *self.faults]
        with file.open("w") as lines:
            for entry in sorted(entries, key=lambda entry: entry.began):
                print(json.dumps({type(entry).__name__.lower(): asdict(entry)}), file=lines)

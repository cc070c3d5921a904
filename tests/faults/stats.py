"""Counts the outcomes and faults of a run. A run proves nothing about one that never occurred in it."""

from collections import Counter

from tests.faults.client import ROUTES
from tests.faults.history import FAILED, OK, OUTCOMES, UNKNOWN
from tests.faults.nemesis import KINDS
from tests.faults.proxy import MESSAGE_FAULTS

_SITUATIONS = {
    "refused for lack of capacity": lambda op: op.kind == "reserve" and op.code == "candidate-unavailable",
    "purchased too late": lambda op: op.kind == "purchase" and op.code == "hold-expired",
    "seller's answer unknown": lambda op: any(call.status == 202 for call in op.calls),
    "decided by a retry": lambda op: op.calls[0].outcome == UNKNOWN != op.outcome,
    "repeated after the outcome": lambda op: op.result is not op.calls[-1],
}


class Stats:
    def __init__(self, history, fault_counts):
        operations = [operation for operation in history.operations if operation.calls]
        calls = [call for operation in operations for call in operation.calls]
        self.decided = sum(operation.is_decided for operation in operations)
        self.faults = len(history.faults)
        self._operations = Counter((operation.kind, operation.outcome) for operation in operations)
        self._unreachable = sum(operation.code == "peer-unreachable" for operation in operations)
        self._counts = {
            "Calls": _count((call.outcome for call in calls), OUTCOMES),
            "Operations": {name: sum(map(applies, operations)) for name, applies in _SITUATIONS.items()},
            "Faults": _count((fault.kind for fault in history.faults), KINDS),
            "Messages": {fault: fault_counts.get(fault, 0) for fault in MESSAGE_FAULTS},
        }

    def missing(self):
        """Return the names of the outcomes and faults that never occurred."""
        never = [f"{kind} ok" for kind in ROUTES if not self._operations[kind, OK]]
        for title, counts in self._counts.items():
            never += [f"{title.lower()}: {name}" for name, count in counts.items() if not count]
        return never

    def __str__(self):
        lines = [f"{'':10}{OK:>10}{FAILED:>10}{UNKNOWN:>10}"]
        for kind in ROUTES:
            lines += [f"{kind:10}" + "".join(f"{self._operations[kind, end]:10,}" for end in OUTCOMES)]
        lines += [
            f"{self.decided:,} operations were decided, not counting {self._unreachable:,} that failed "
            f"for an unreachable seller, under {self.faults:,} faults."
        ]
        for title, counts in self._counts.items():
            lines += [f"{title}: " + ", ".join(f"{name} {count:,}" for name, count in counts.items())]
        return "\n".join(lines)


def _count(things, names):
    counts = Counter(things)
    return {name: counts[name] for name in names}

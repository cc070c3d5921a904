"""Counters and histograms of this process. `operations.monitoring` reads the gauges from the database.

Every label has a bounded set of values, and none is a caller's text. A look-up by labels costs more than
the count itself, so each series is looked up once.
"""

from functools import cache
from time import perf_counter
from typing import Literal

from prometheus_client import CollectorRegistry, Counter, Histogram, disable_created_metrics

from broker.base.errors import BrokerError

disable_created_metrics()  # type: ignore[no-untyped-call]  # several workers could not serve them
REGISTRY = CollectorRegistry()
_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)

ClaimSide = Literal["buyer", "seller"]
"""A buyer's claim is a reservation that is made here. A seller's is a peer's, through REAR."""
CallOutcome = Literal["answered", "failed", "not-reached", "unanswered"]

_CLAIMS = Counter("broker_claims", "Claims, by their answer.", ["side", "outcome"], registry=REGISTRY)
_CLAIM_SECONDS = Histogram(
    "broker_claim_duration_seconds",
    "How long a claim took, with any call to its seller.",
    ["side"],
    buckets=_SECONDS,
    registry=REGISTRY,
)
_REQUEST_SECONDS = Histogram(
    "broker_http_request_duration_seconds",
    "How long an answer took to begin.",
    ["method", "route", "status"],
    buckets=_SECONDS,
    registry=REGISTRY,
)
_PEER_CALLS = Counter(
    "broker_peer_calls", "Calls to peers, by what came of them.", ["peer", "outcome"], registry=REGISTRY
)
_PEER_CALL_SECONDS = Histogram(
    "broker_peer_call_duration_seconds",
    "How long a call to a peer took.",
    ["peer"],
    buckets=_SECONDS,
    registry=REGISTRY,
)
GROUP_SIZE = Histogram(
    "broker_commit_group_size",
    "How many changes to the ledger shared a transaction.",
    buckets=(1, 2, 4, 8, 16, 32, 64, 128, 250),
    registry=REGISTRY,
)
COMMIT_SECONDS = Histogram(
    "broker_commit_duration_seconds",
    "How long a transaction of the ledger took, with its wait for locks.",
    buckets=_SECONDS,
    registry=REGISTRY,
)
BACKGROUND_FAILURES = Counter(
    "broker_background_failures", "Runs of background work that ended in a fault.", registry=REGISTRY
)


class TimedClaim:
    """Counts and times the claim that is made inside it. A refusal's outcome is its code."""

    __slots__ = ("_side", "_started", "outcome")

    def __init__(self, side: ClaimSide) -> None:
        self._side = side
        self.outcome: Literal["granted", "pending", "repeated"] = "granted"

    def __enter__(self) -> "TimedClaim":
        self._started = perf_counter()
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if error is None:
            outcome: str = self.outcome
        elif isinstance(error, Exception):
            outcome = error.code if isinstance(error, BrokerError) else BrokerError.code
        else:
            return  # cancelled by a shutdown, so nobody is answered
        count, seconds = _claim_series(self._side, outcome)
        count.inc()
        seconds.observe(perf_counter() - self._started)


@cache
def _claim_series(side: ClaimSide, outcome: str) -> tuple[Counter, Histogram]:
    return _CLAIMS.labels(side, outcome), _CLAIM_SECONDS.labels(side)


@cache
def request_seconds(method: str, route: str, status: int) -> Histogram:
    return _REQUEST_SECONDS.labels(method, route, status)


def note_peer_call(peer: str, outcome: CallOutcome, seconds: float) -> None:
    count, durations = _peer_series(peer, outcome)
    count.inc()
    durations.observe(seconds)


@cache
def _peer_series(peer: str, outcome: CallOutcome) -> tuple[Counter, Histogram]:
    return _PEER_CALLS.labels(peer, outcome), _PEER_CALL_SECONDS.labels(peer)


# Prometheus sees no increase in a series that starts at 1, so those that alerts rest on start at 0.
for _outcome in ("granted", "candidate-unavailable", "overloaded", "internal"):
    _claim_series("buyer", _outcome)
    _claim_series("seller", _outcome)

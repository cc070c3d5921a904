"""Reservation: its spec and status."""

from typing import Annotated, Any

from pydantic import Field

from broker.base import schema
from broker.base.errors import InvalidRequest
from broker.base.schema import Model, Name, PositiveSeconds, Seconds
from broker.domain.amounts import FreeAmounts
from broker.domain.money import Money
from broker.flavors.manifests import Identity
from broker.kube.cluster import Object
from broker.operator.kind import MESSAGE, READY, REASON, Column, Kind
from broker.operator.kinds.configuration import Configuration
from broker.operator.schemas import PhasedStatus, PhaseName, Reference, SolverId, unchanged, validations
from broker.reservation.schemas import DEFAULT_HOLD_SECONDS, MAX_ITEMS, ReservationRequest

_TARGETS = ("peeringCandidate", "discovery", "items")
_TERMS = ("configuration", "durationSeconds", "maxCostPerHour")


class DiscoveryName(Model):
    name: Name
    """A Discovery in this namespace."""


class Item(Model):
    peering_candidate: Reference
    """The candidate to claim."""
    configuration: Configuration | None = None
    """The slice of it. Left out, all of it."""


class ReservationSpec(Model):
    """What to claim. Only purchase, holdSeconds and autoRenew can change once it is reserved."""

    model_config = validations(
        (
            f"[{', '.join(f'has(self.{target})' for target in _TARGETS)}].exists_one(given, given)",
            "give exactly one of peeringCandidate, discovery and items",
        ),
        ("!has(self.items) || !has(self.configuration)", "with items, give the configuration in each item"),
        ("self.reserve || !self.purchase", "purchase needs reserve"),
        *((unchanged(target), f"{target} cannot change: make a new Reservation") for target in _TARGETS),
        *(
            (f"!oldSelf.reserve || ({unchanged(term)})", f"{term} cannot change once reserved")
            for term in _TERMS
        ),
        (
            "self.reserve || !oldSelf.reserve",
            "reserve cannot be turned off: delete the Reservation to release it",
        ),
        (
            "self.purchase || !oldSelf.purchase",
            "purchase cannot be turned off: delete the Reservation to end it",
        ),
    )

    peering_candidate: Reference | None = None
    """The candidate to claim, as `kubectl get peeringcandidates` names it. It cannot change."""
    discovery: DiscoveryName | None = None
    """In place of a candidate: claim this Discovery's best that can still be had. It cannot change."""
    items: Annotated[list[Item], Field(min_length=1, max_length=MAX_ITEMS)] | None = None
    """In place of either: claim all of these or none. Alpha: it needs the feature gate Bundles."""
    configuration: Configuration | None = None
    """The slice. Left out, it is the Discovery's slice, or else the whole flavor."""
    reserve: bool = True
    """False claims nothing until it is set to true."""
    purchase: bool = False
    """True turns the hold into a contract, at once or when it is set later."""
    hold_seconds: PositiveSeconds = DEFAULT_HOLD_SECONDS
    """How long the hold lasts unless it is purchased. The seller may cap it. Changing it renews the hold."""
    duration_seconds: Seconds | None = None
    """How long the contract lasts. 0 means no end. Left out, it is 30 days at a time."""
    auto_renew: bool | None = None
    """Renews the contract before its end, never above its price. On unless durationSeconds is given."""
    max_cost_per_hour: Money | None = None
    """Refuse a slice that costs more, in the broker's currency, such as "0.50"."""
    solver_id: SolverId = None
    """Shown on the candidate while the claim stands. It confers nothing."""
    buyer: Identity | None = None
    """Not acted on: the buyer is this broker."""
    seller: Identity | None = None
    """Not acted on: the seller is the candidate's peer, and is called only at its KnownCluster's address."""
    ingress_telemetry_endpoint: dict[str, Any] | None = None
    """Not acted on."""

    def request(self, discovery: str | None) -> ReservationRequest:
        terms = {name: value for name, value in self if name in ReservationRequest.model_fields}
        items = [_claim(item.peering_candidate, item.configuration) for item in self.items or ()] or None
        target = _claim(self.peering_candidate, self.configuration) | {"discovery": discovery, "items": items}
        try:
            return schema.parse(ReservationRequest, terms | target, within="spec")
        except InvalidRequest as problem:
            raise InvalidRequest(problem.detail.replace(".resources", ".configuration.data")) from None

    def not_acted_on(self, namespace: str) -> tuple[str, ...]:
        gpus = [
            c.data.gpu for c in (self.configuration, *(item.configuration for item in self.items or ())) if c
        ]
        named = self.peering_candidate
        given = {
            "peeringCandidate.namespace": named and named.namespace not in (None, namespace),
            "buyer": self.buyer,
            "seller": self.seller,
            "ingressTelemetryEndpoint": self.ingress_telemetry_endpoint,
            "configuration.data.gpu.model": any(gpu and gpu.model for gpu in gpus),
            "configuration.data.gpu.memory": any(gpu and gpu.memory for gpu in gpus),
        }
        return tuple(f"spec.{name}" for name, value in given.items() if value)


def _claim(candidate: Reference | None, configuration: Configuration | None) -> Object:
    amounts = configuration.data.as_json() if configuration else {}
    service_input = amounts.pop("configurationData", None)
    amounts.pop("hostingPolicy", None)
    if "gpu" in amounts:
        amounts["gpu"] = amounts["gpu"]["cores"]
    return {
        "candidate": candidate and candidate.name,
        "resources": amounts or None,
        "configuration": service_input,
    }


class ClaimStatus(Model):
    state: str | None = None
    """Pending, Held, Purchased, Released, Expired or Failed, as over REST."""
    peering_candidate: Reference | None = None
    """The candidate that it got."""
    resources: FreeAmounts | None = None
    """The amounts that were granted."""
    cost_per_hour: str | None = None
    """In the broker's currency, or `unknown`."""
    expiration_time: str | None = None
    """When the hold ends, and after a purchase, when the contract does."""
    transaction_id: Annotated[str | None, Field(alias="transactionID")] = None
    """The name of its Transaction."""
    contract: Reference | None = None
    """Its Contract, once it is purchased."""


class ReservationStatus(ClaimStatus, PhasedStatus):
    """Written by the operator, from the database."""

    id: str | None = None
    """Its id over REST and in the audit trail."""
    hold_seconds: int | None = None
    """The last spec.holdSeconds that was acted on."""
    reserve_phase: PhaseName | None = None
    """Solved once it is held."""
    purchase_phase: PhaseName | None = None
    """Solved once it is purchased."""
    items: list[ClaimStatus] | None = None
    """For a bundle: each item, in order."""


KIND = Kind(
    name="Reservation",
    plural="reservations",
    group="reservation.fluidos.eu",
    short_name="res",
    description="An atomic claim on a candidate, or on a slice of it. It is tried once: one that loses stays "
    "Failed. Set purchase to keep it, and delete it to give the capacity back.",
    spec=ReservationSpec,
    status=ReservationStatus,
    columns=(
        READY,
        REASON,
        Column("Candidate", ".status.peeringCandidate.name"),
        Column("CPU", ".status.resources.cpu"),
        Column("Memory", ".status.resources.memory"),
        Column("Cost/h", ".status.costPerHour"),
        Column("Expires", ".status.expirationTime"),
        Column("Contract", ".status.contract.name", wide=True),
        MESSAGE,
    ),
    phase_field="phase",
)

"""Solver: its spec and status."""

from typing import Annotated, Any

from pydantic import Field

from broker.base.schema import Model, Seconds, Text
from broker.operator.kind import MESSAGE, READY, REASON, Column, Kind
from broker.operator.kinds.selector import SelectorSpec
from broker.operator.schemas import Phase, PhaseName, Reference, Status, unchanged, validations
from broker.solver.schemas import SolverChange, SolverRequest

_IMMUTABLE = ("selector", "intentID", "durationSeconds", "autoRenew", "configuration")


class SolverSpec(Model):
    """What to get. Only the three switches and waitSeconds can change."""

    model_config = validations(
        *((unchanged(field), f"{field} cannot change: make a new Solver") for field in _IMMUTABLE)
    )

    selector: SelectorSpec | None = None
    """What to look for. Its quantities are the slice to buy, and with none it is a whole flavor."""
    intent_id: Annotated[Text | None, Field(alias="intentID")] = None
    """Your own reference. It is kept and shown, and nothing else."""
    find_candidate: bool = True
    """Run a discovery. False does nothing until it is set to true."""
    reserve_and_buy: bool = False
    """Buy the best match that can be had. It needs findCandidate. Turning it off releases nothing."""
    establish_peering: bool = False
    """Have what was bought handed over, with a kubeconfig in a Secret. It needs reserveAndBuy."""
    wait_seconds: Seconds | None = None
    """How long to wait when nothing fits, oldest Solver first. Left out, it is 300, and 0 fails at once.
    Beta: it needs the feature gate WaitForCapacity, without which a Solver does not wait."""
    duration_seconds: Seconds | None = None
    """How long the contract lasts. 0 means no end. Left out, it is 30 days at a time."""
    auto_renew: bool | None = None
    """Renews the contract before its end, never above its price. On unless durationSeconds is given."""
    configuration: dict[str, Any] | None = None
    """For a Service: its input. Required values that are left out are generated, so leave passwords out."""

    def request(self) -> SolverRequest:
        return SolverRequest(**{**dict(self), "selector": (self.selector or SelectorSpec()).selector()})

    def change(self) -> SolverChange:
        return SolverChange(**{name: getattr(self, name) for name in SolverChange.model_fields})


class SolverStatus(Status):
    """Written by the operator, from the database."""

    solver_phase: Phase | None = None
    """How far it has come, in FLUIDOS' words. Solved once it has done what its switches say."""
    id: str | None = None
    """Its id over REST and in the audit trail."""
    state: str | None = None
    """Its phase over REST, such as Waiting or Peering."""
    find_candidate: PhaseName | None = None
    """Solved once a match is found."""
    reserve_and_buy: PhaseName | None = None
    """Solved once a match is bought."""
    peering: PhaseName | None = None
    """Solved once that is handed over."""
    discovery_phase: PhaseName | None = None
    """The same as findCandidate."""
    reservation_phase: PhaseName | None = None
    """The same as reserveAndBuy."""
    consume_phase: PhaseName | None = None
    """The same as peering."""
    queued_at: str | None = None
    """While it seeks: its place in the line."""
    wait_until: str | None = None
    """While it seeks: when it gives up."""
    discovery: Reference | None = None
    """The Discovery that shows what it found."""
    reservation: Reference | None = None
    """The Reservation that shows what it claimed."""
    contract: Reference | None = None
    """The Contract that shows what it bought."""
    allocation: Reference | None = None
    """The Allocation that shows the handover."""
    resource_ref: Reference | None = None
    """The Secret with the kubeconfig, or with a service's endpoints and credentials."""


KIND = Kind(
    name="Solver",
    plural="solvers",
    group="nodecore.fluidos.eu",
    short_name="sol",
    description="Finds capacity, buys it and has it handed over, as far as its three switches say. If "
    "nothing fits, it waits. Delete it to give back what it bought.",
    spec=SolverSpec,
    status=SolverStatus,
    columns=(
        READY,
        REASON,
        Column("Find", ".status.findCandidate"),
        Column("Buy", ".status.reserveAndBuy"),
        Column("Peering", ".status.peering"),
        Column("Secret", ".status.resourceRef.name"),
        Column("Contract", ".status.contract.name", wide=True),
        Column("Intent", ".spec.intentID", wide=True),
        MESSAGE,
    ),
    phase_field="solverPhase",
)

"""Transaction and Contract: what a Reservation holds and what it has bought. Only we write them."""

from typing import Annotated, Any, Literal

from pydantic import Field

from broker.base.schema import Model, Text
from broker.contracts.model import Contract, ContractPhase, EndReason
from broker.domain.amounts import Amounts, BytesDemand, CpuDemand, GpuDemand, PodsDemand, format_amounts
from broker.domain.offers import FlavorType
from broker.flavors.manifests import Identity
from broker.kube.cluster import Object
from broker.operator.controller import Controller, CustomResource, Operator
from broker.operator.kind import MESSAGE, REASON, Column, Kind
from broker.operator.kinds.embedded_flavor import ShownFlavor, show_flavor
from broker.operator.schemas import PhasedStatus, PhaseWord, shown_cost, timestamp, validations
from broker.operator.status import Report
from broker.reservation.model import Phase, Reservation

_GROUP = "reservation.fluidos.eu"
_AMOUNTS = ("cpu", "memory", "pods", "storage", "gpu")


class GpuSlice(Model):
    cores: GpuDemand
    """The number of whole GPUs."""
    model: Text | None = None
    """Not acted on: a flavor has one model. Choose it with a Discovery's gpuModelFilter."""
    memory: BytesDemand | None = None
    """Not acted on."""


class ConfigurationData(Model):
    cpu: CpuDemand | None = None
    """CPUs, such as 4 or 500m. CPU, memory and pods that are left out come in proportion."""
    memory: BytesDemand | None = None
    """Memory, such as 8Gi."""
    pods: PodsDemand | None = None
    """The number of pods."""
    storage: BytesDemand | None = None
    """Storage, which a slice has only if it is named."""
    gpu: GpuSlice | None = None
    """GPUs, which a slice has only if they are named."""
    hosting_policy: Literal["Provider"] | None = None
    """For a Service: where it runs. Only Provider is supported."""
    configuration_data: dict[str, Any] | None = None
    """For a Service: its input, as the candidate's configurationTemplate describes it."""


class Configuration(Model):
    model_config = validations(
        (
            f"self.type == 'Service' ? {' && '.join(f'!has(self.data.{name})' for name in _AMOUNTS)}"
            " : !has(self.data.configurationData) && !has(self.data.hostingPolicy)",
            "a K8Slice takes amounts, and a Service takes configurationData",
        )
    )

    type: FlavorType = "K8Slice"
    """K8Slice or Service, as the candidate is."""
    data: ConfigurationData
    """The slice's amounts, or the service's input."""


def configuration_of(amounts: Amounts) -> Object:
    """A service's input is left out, since it may hold passwords."""
    if amounts.instances:
        return {"type": "Service", "data": {}}
    gpu = {"cores": amounts.gpu} if amounts.gpu else None
    return {"type": "K8Slice", "data": {**format_amounts(amounts._replace(gpu=0)), "gpu": gpu}}


class TransactionSpec(Model):
    flavor_id: Annotated[str, Field(alias="flavorID")]
    """The flavor's name at its seller."""
    buyer: Identity
    """This broker."""
    cluster_id: Annotated[str, Field(alias="clusterID")]
    """This broker's node id."""
    configuration: Configuration
    """What is held."""
    expiration_time: str | None = None
    """When the hold ends unless it is purchased."""


class PeeringCredentials(Model):
    cluster_id: Annotated[str, Field(alias="clusterID")]
    """The seller's node id. The kubeconfig is never here: an Allocation delivers it in a Secret."""


class ContractSpec(Model):
    flavor: ShownFlavor
    """The flavor as it was at the purchase."""
    transaction_id: Annotated[str, Field(alias="transactionID")]
    """The seller's id of the hold."""
    configuration: Configuration
    """What was bought."""
    buyer: Identity
    """This broker."""
    buyer_cluster_id: Annotated[str, Field(alias="buyerClusterID")]
    """This broker's node id."""
    seller: Identity
    """Who sold it."""
    expiration_time: str | None = None
    """When it ends unless it is renewed. Left out if it has no end."""
    peering_target_credentials: PeeringCredentials
    """Where the capacity is."""


class ContractStatus(PhasedStatus):
    cost_per_hour: str | None = None
    """In the broker's currency, or `unknown`."""


_SIZE = (Column("CPU", ".spec.configuration.data.cpu"), Column("Memory", ".spec.configuration.data.memory"))
_END = (Column("Expires", ".spec.expirationTime"), REASON, MESSAGE)
TRANSACTION = Kind(
    name="Transaction",
    plural="transactions",
    group=_GROUP,
    short_name="tr",
    description="The hold behind a Reservation. Only the operator writes it, and it goes with "
    "its Reservation.",
    spec=TransactionSpec,
    status=PhasedStatus,
    columns=(Column("Flavor", ".spec.flavorID"), *_SIZE, *_END),
    phase_field="phase",
    ours_only=True,
)
CONTRACT = Kind(
    name="Contract",
    plural="contracts",
    group=_GROUP,
    short_name="contr",
    description="What a Reservation has purchased. Only the operator writes it. To end it, "
    "delete its Reservation.",
    spec=ContractSpec,
    status=ContractStatus,
    columns=(
        Column("Seller", ".spec.seller.nodeID"),
        Column("Flavor", ".spec.flavor.metadata.name"),
        *_SIZE,
        Column("Cost/h", ".status.costPerHour"),
        *_END,
    ),
    phase_field="phase",
    ours_only=True,
)
TRANSACTIONS, CONTRACTS = Controller(TRANSACTION), Controller(CONTRACT)


async def show_hold(op: Operator, cr: CustomResource, row: Reservation) -> None:
    is_held = row.phase == Phase.HELD
    spec = {
        "flavorID": row.flavor,
        "buyer": _ourselves(op),
        "clusterID": op.ctx.node_id,
        "configuration": configuration_of(row.resources),
        "expirationTime": timestamp(row.expires_at) if is_held else None,
    }
    state = Phase.PURCHASED if row.contract else row.phase
    words: dict[Phase, PhaseWord] = {
        Phase.HELD: "Running",
        Phase.PENDING: "Running",
        Phase.EXPIRED: "Timed Out",
    }
    report = Report(is_held or bool(row.contract), state, f"The hold is {state}.", words.get(state))
    await op.project(cr.turn, TRANSACTION, cr.child(TRANSACTION, row.hold, row.hold, spec), report)


async def show_contract(op: Operator, cr: CustomResource, contract: Contract) -> None:
    offer = contract.offer
    spec = {
        "flavor": show_flavor(contract.flavor, offer, offer.capacity, contract.seller, available=False),
        "transactionID": contract.transaction,
        "configuration": configuration_of(contract.resources),
        "buyer": _ourselves(op),
        "buyerClusterID": contract.buyer,
        "seller": {"nodeID": contract.seller},
        "expirationTime": timestamp(contract.expires_at),
        "peeringTargetCredentials": {"clusterID": contract.seller},
    }
    fields = {"costPerHour": shown_cost(contract.cost_per_hour)}
    if contract.phase == ContractPhase.ACTIVE:
        report = Report(
            True, "Flagged" if contract.flag else "Active", contract.flag or "It stands.", fields=fields
        )
    else:
        word: PhaseWord = "Timed Out" if contract.end_reason == EndReason.EXPIRED else "Failed"
        report = Report(False, contract.phase, f"It was {contract.end_reason}.", word, fields)
    await op.project(cr.turn, CONTRACT, cr.child(CONTRACT, contract.id, contract.id, spec), report)


def _ourselves(op: Operator) -> Object:
    return {"nodeID": op.ctx.node_id, "domain": op.ctx.settings.domain}

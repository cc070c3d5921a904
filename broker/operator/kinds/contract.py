"""Transaction and Contract: what a Reservation holds and what it has bought. Only we write them."""

from typing import Annotated

from pydantic import Field

from broker.base.schema import Model
from broker.contracts.model import Contract, ContractPhase, EndReason
from broker.flavors.manifests import Identity
from broker.kube.cluster import Object
from broker.operator.controller import Controller, CustomResource, Operator
from broker.operator.kind import MESSAGE, REASON, Column, Kind
from broker.operator.kinds.configuration import Configuration, configuration_of
from broker.operator.kinds.embedded_flavor import EmbeddedFlavor, embed_flavor
from broker.operator.schemas import PhasedStatus, PhaseName, format_cost, timestamp
from broker.operator.status import Report

GROUP = "reservation.fluidos.eu"


class PeeringCredentials(Model):
    cluster_id: Annotated[str, Field(alias="clusterID")]
    """The seller's node id. The kubeconfig is never here: an Allocation delivers it in a Secret."""


class ContractSpec(Model):
    flavor: EmbeddedFlavor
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


SIZE_COLUMNS = (
    Column("CPU", ".spec.configuration.data.cpu"),
    Column("Memory", ".spec.configuration.data.memory"),
)
END_COLUMNS = (Column("Expires", ".spec.expirationTime"), REASON, MESSAGE)
KIND = Kind(
    name="Contract",
    plural="contracts",
    group=GROUP,
    short_name="contr",
    description="What a Reservation has purchased. Only the operator writes it. To end it, "
    "delete its Reservation.",
    spec=ContractSpec,
    status=ContractStatus,
    columns=(
        Column("Seller", ".spec.seller.nodeID"),
        Column("Flavor", ".spec.flavor.metadata.name"),
        *SIZE_COLUMNS,
        Column("Cost/h", ".status.costPerHour"),
        *END_COLUMNS,
    ),
    phase_field="phase",
    read_only=True,
)


CONTROLLER = Controller(KIND)


async def mirror(op: Operator, cr: CustomResource, contract: Contract) -> None:
    offer = contract.offer
    spec = {
        "flavor": embed_flavor(contract.flavor, offer, offer.capacity, contract.seller, available=False),
        "transactionID": contract.transaction,
        "configuration": configuration_of(contract.resources),
        "buyer": own_identity(op),
        "buyerClusterID": contract.buyer,
        "seller": {"nodeID": contract.seller},
        "expirationTime": timestamp(contract.expires_at),
        "peeringTargetCredentials": {"clusterID": contract.seller},
    }
    fields = {"costPerHour": format_cost(contract.cost_per_hour)}
    if contract.phase == ContractPhase.ACTIVE:
        report = Report(
            True, "Flagged" if contract.flag else "Active", contract.flag or "It stands.", fields=fields
        )
    else:
        phase_name: PhaseName = "Timed Out" if contract.end_reason == EndReason.EXPIRED else "Failed"
        report = Report(False, contract.phase, f"It was {contract.end_reason}.", phase_name, fields)
    await op.apply_mirror(cr.result, KIND, cr.child_manifest(KIND, contract.id, contract.id, spec), report)


def own_identity(op: Operator) -> Object:
    return {"nodeID": op.ctx.node_id, "domain": op.ctx.settings.domain}

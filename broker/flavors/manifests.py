"""The spec of a FLUIDOS `Flavor` manifest, and its translation to an offer."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from broker.base import schema
from broker.base.errors import InvalidRequest
from broker.base.schema import Model, Name, Text
from broker.domain.amounts import (
    Amounts,
    BytesDemand,
    BytesSupply,
    CpuDemand,
    CpuSupply,
    GpuDemand,
    GpuSupply,
    PodsDemand,
    PodsSupply,
    amounts_of,
)
from broker.domain.money import Price
from broker.domain.offers import (
    MAX_LABELS,
    Architecture,
    CarbonFootprint,
    Figure,
    Labels,
    Location,
    Offer,
    Tags,
)


class Identity(Model):
    """A broker or a FLUIDOS node."""

    domain: Text | None = None
    """Its domain."""
    node_id: Annotated[Text | None, Field(alias="nodeID")] = None
    """Its node id."""
    ip: Text | None = None
    """Its host and port. Never called: only a KnownCluster's address is."""
    additional_information: dict[str, Any] | None = None
    """Accepted for FLUIDOS' sake, and not stored."""


class Gpu(Model):
    model: Text = ""
    """The product name, such as NVIDIA-L4."""
    cores: GpuSupply = 0
    """The number of whole GPUs."""
    memory: BytesSupply = 0
    """Of each GPU. For information only."""


class Characteristics(Model):
    architecture: Architecture
    """The CPU architecture, such as amd64 or arm64."""
    cpu: CpuSupply
    """CPUs, as a quantity."""
    memory: BytesSupply
    """Memory, as a quantity."""
    pods: PodsSupply
    """The number of pods."""
    storage: BytesSupply | None = None
    """Storage, as a quantity."""
    gpu: Gpu | None = None
    """GPUs, which a slice gets only when it names them."""


class Partitionability(Model):
    """Slices are rounded up to these. Zero means no rule."""

    cpu_min: CpuDemand | None = None
    """The least CPU in a slice."""
    memory_min: BytesDemand | None = None
    """The least memory in a slice."""
    pods_min: PodsDemand | None = None
    """The fewest pods in a slice."""
    gpu_min: GpuDemand | None = None
    """The fewest GPUs in a slice that has any."""
    cpu_step: CpuDemand | None = None
    """A slice's CPU is a multiple of this."""
    memory_step: BytesDemand | None = None
    """A slice's memory is a multiple of this."""
    pods_step: PodsDemand | None = None
    """A slice's pods are a multiple of this."""
    gpu_step: GpuDemand | None = None
    """A slice's GPUs are a multiple of this."""

    def amounts(self, rule: Literal["min", "step"]) -> Amounts:
        return Amounts(**{r: getattr(self, f"{r}_{rule}") or 0 for r in ("cpu", "memory", "pods", "gpu")})


class Policies(Model):
    partitionability: Partitionability | None = None
    """How the flavor may be sliced."""


class Properties(Model):
    latency: Figure | None = None
    """In milliseconds, for `sort: latency`."""
    security_standards: Tags | None = None
    """Standards that the cluster meets."""
    carbon_footprint: CarbonFootprint | None = None
    """For `sort: carbon`."""
    network_authorizations: dict[str, Any] | None = None
    """Accepted for FLUIDOS' sake, and not enforced."""
    additional_properties: dict[str, Any] | None = None
    """Accepted for FLUIDOS' sake, and not advertised. Use `labels`."""


class SliceData(Model):
    characteristics: Characteristics
    """The size of the flavor."""
    policies: Policies | None = None
    """Rules for buyers."""
    properties: Properties | None = None
    """What else buyers may choose by."""


class TypedData(Model):
    type_identifier: Literal["K8Slice"]
    """Only K8Slice. A Service comes from a ServiceBlueprint, and VM and Sensor are not supported."""
    type_data: SliceData
    """The flavor itself."""


class LoosePrice(Model):
    """A price in which every field may be empty."""

    amount: Text | float = ""
    """For the whole flavor, such as "3.20". Empty means unknown, which is not free."""
    currency: Annotated[Text, Field(json_schema_extra={"pattern": "^([A-Za-z]{3})?$"})] = ""
    """A three-letter code such as EUR."""
    period: Text = ""
    """hour, day, week, month or year. Empty means hour."""

    def exact(self, within: str) -> Price | None:
        if self.amount == "":
            return None
        fields = {"amount": self.amount, "currency": self.currency, "period": self.period or "hour"}
        return schema.parse(Price, fields, within=within)


class FlavorSpec(Model):
    flavor_type: TypedData
    """What is offered."""
    availability: bool = True
    """False stops new claims and leaves the standing ones alone."""
    price: LoosePrice | None = None
    """The price of all of it. A slice costs its largest share of that."""
    location: Location | None = None
    """Where the capacity is."""
    labels: Labels | None = None
    """For buyers' selectors."""
    node_name: Name | None = None
    """The Node to which buyers' pods are steered."""
    owner: Identity | None = None
    """Ignored: the owner is this broker."""
    provider_id: Annotated[Text | None, Field(alias="providerID")] = None
    """Ignored: the provider is this broker."""
    network_property_type: Text | None = None
    """Ignored."""

    def offer(self, metadata_labels: Mapping[str, str]) -> Offer:
        labels = {**metadata_labels, **(self.labels or {})}
        if len(labels) > MAX_LABELS:
            raise InvalidRequest.at("spec.labels", f"with metadata.labels, there are more than {MAX_LABELS}")
        data = self.flavor_type.type_data
        size, gpu = data.characteristics, data.characteristics.gpu or Gpu()
        rules = (data.policies and data.policies.partitionability) or Partitionability()
        properties = data.properties or Properties()
        return Offer(
            architecture=size.architecture,
            capacity=amounts_of(size.model_copy(update={"gpu": gpu.cores})),
            gpu_model=gpu.model or None,
            minimum=rules.amounts("min"),
            step=rules.amounts("step"),
            price=self.price.exact("spec.price") if self.price else None,
            location=self.location,
            labels=labels,
            latency_ms=properties.latency,
            carbon_footprint=properties.carbon_footprint,
            security_standards=properties.security_standards,
            node=self.node_name,
            for_sale=self.availability,
        )

    def not_acted_on(self) -> list[str]:
        """The fields that are set and that the broker does nothing with."""
        properties = self.flavor_type.type_data.properties or Properties()
        fields = {
            "networkAuthorizations": properties.network_authorizations,
            "additionalProperties": properties.additional_properties,
        }
        return [f"spec.flavorType.typeData.properties.{name}" for name, value in fields.items() if value]

"""What a flavor offers. Sellers write one, and buyers learn the same thing from their peers."""

from typing import Annotated, Any, Literal

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.exceptions import best_match
from jsonschema.protocols import Validator
from jsonschema.validators import validator_for
from pydantic import AfterValidator, Field, model_validator
from referencing import Registry

from broker.base.errors import InvalidRequest
from broker.base.names import printable, quoted
from broker.base.schema import Model, Name, Numeric, Text, Word, field_path
from broker.domain.amounts import NOTHING, CapacityAmounts, SomeAmounts
from broker.domain.money import Price

MAX_LABELS = 512
_ARCHITECTURES = {"x86_64": "amd64", "x86-64": "amd64", "aarch64": "arm64"}


def _architecture(text: str) -> str:
    name = text.strip().lower()
    if not name:
        raise ValueError("cannot be empty: write amd64 or arm64, for example")
    return _ARCHITECTURES.get(name, name)


FlavorType = Literal["K8Slice", "Service"]
Architecture = Annotated[Text, AfterValidator(_architecture)]
Labels = Annotated[
    dict[Annotated[str, Field(min_length=1, max_length=317)], Text], Field(max_length=MAX_LABELS)
]
Tags = Annotated[tuple[Word, ...], Field(max_length=64)]
Figure = Annotated[int, Field(ge=0, le=10**12), Numeric]


class Location(Model):
    country: Word | None = None
    """What a selector's country is compared with, in any case, such as IT."""
    city: Text | None = None
    """The city's name."""
    latitude: Text | None = None
    """In degrees, as text. For information only."""
    longitude: Text | None = None
    """In degrees, as text. For information only."""
    additional_notes: Annotated[str, Field(max_length=2000)] | None = None
    """Free text for buyers."""


class CarbonFootprint(Model):
    embodied: Figure = 0
    """Emitted in making the hardware."""
    operational: Annotated[tuple[Figure, ...], Field(max_length=1000)] = ()
    """Forecast intensities of running it. `sort=carbon` ranks by their mean."""


class Service(Model):
    """What a buyer may know of a service."""

    name: Text
    description: Annotated[str, Field(max_length=2000)] = ""
    category: Word = ""
    tags: Tags = ()
    configuration_schema: dict[str, Any] = Field(default_factory=dict)
    """The JSON Schema of a buyer's configuration."""

    def check_schema(self) -> None:
        """For a seller's own service, so that the fault is not left for a buyer to find."""
        try:
            self._validator().check_schema(self.configuration_schema)
        except SchemaError as fault:
            where = field_path(["service.configurationSchema", *fault.absolute_path])
            raise ValueError(f"{where} is not valid JSON Schema: {printable(fault.message[:200])}") from None
        except (OverflowError, RecursionError):
            raise ValueError("service.configurationSchema has a pattern that is too large") from None

    def _validator(self) -> type[Validator]:
        if not isinstance(self.configuration_schema.get("$schema", ""), str):
            return Draft202012Validator  # which then refuses it
        return validator_for(self.configuration_schema, default=Draft202012Validator)

    def check(self, configuration: dict[str, Any]) -> None:
        """Refuse a configuration that the schema does not allow, without repeating its values."""
        kind = self._validator()
        try:
            kind.check_schema(self.configuration_schema)
            # An empty registry, so that a `$ref` never makes this process fetch a URL.
            fault = best_match(
                kind(self.configuration_schema, registry=Registry()).iter_errors(configuration)
            )
        except Exception:  # a `$ref` can lead to what no metaschema has checked, and that fails in any way
            raise InvalidRequest.at("configuration", "the service's own schema is not usable") from None
        if fault is None:
            return
        names_only = fault.validator in ("required", "additionalProperties")
        rule = f"does not satisfy {fault.validator}: {quoted(fault.validator_value)}"
        message = printable(fault.message[:200]) if names_only else rule
        raise InvalidRequest.at(field_path(["configuration", *fault.absolute_path]), message)


class Offer(Model):
    type: FlavorType = "K8Slice"
    architecture: Architecture | None = None
    """Required for a K8Slice. x86_64 is read as amd64, and aarch64 as arm64."""
    capacity: CapacityAmounts
    gpu_model: Word | None = None
    minimum: SomeAmounts = Field(default_factory=lambda: NOTHING)
    """The least that a slice gets of each resource that it has."""
    step: SomeAmounts = Field(default_factory=lambda: NOTHING)
    """A slice's amounts are multiples of these."""
    price: Price | None = None
    """For the whole capacity. Without one, the cost is unknown, which is not free."""
    location: Location | None = None
    labels: Labels = Field(default_factory=dict)
    latency_ms: Figure | None = None
    carbon_footprint: CarbonFootprint | None = None
    security_standards: Tags | None = None
    service: Service | None = None
    """Required for a Service."""
    node: Name | None = None
    """The Kubernetes Node behind the flavor, to which buyers' pods are steered. Peers are not told."""
    for_sale: bool = True
    """False stops new claims and leaves the standing ones alone."""

    @model_validator(mode="after")
    def _is_whole(self) -> "Offer":
        if self.type == "K8Slice" and self.architecture is None:
            raise ValueError("architecture is required")
        if (self.type == "Service") != (self.service is not None):
            raise ValueError("service is required for the type Service, and only for it")
        if self.type == "K8Slice" and self.capacity.instances:
            raise ValueError("capacity.instances is for the type Service only")
        if self.type == "Service" and any(self.capacity._replace(instances=0)):
            raise ValueError("capacity has only instances for the type Service")
        return self

"""A whole Flavor, as a PeeringCandidate and a Contract show it inside their spec."""

from typing import Any

from broker.base.schema import Model
from broker.domain.amounts import Amounts, format_amounts, format_quantity
from broker.domain.offers import FlavorType, Offer
from broker.flavors.manifests import Characteristics, FlavorSpec, SliceData
from broker.kube.cluster import Object


class EmbeddedTypeData(SliceData):
    characteristics: Characteristics | None = None  # type: ignore[assignment]
    """For a K8Slice: in a PeeringCandidate what is free, and in a Contract the whole flavor."""
    name: str | None = None
    """For a Service: its name."""
    description: str | None = None
    """For a Service: what it is."""
    category: str | None = None
    """For a Service: its category."""
    tags: list[str] | None = None
    """For a Service: its tags."""
    hosting_policies: list[str] | None = None
    """For a Service: where it can run."""
    configuration_template: dict[str, Any] | None = None
    """For a Service: the JSON Schema of a Reservation's configurationData."""


class EmbeddedFlavorType(Model):
    type_identifier: FlavorType
    """K8Slice or Service."""
    type_data: EmbeddedTypeData
    """The flavor itself."""


class EmbeddedFlavorSpec(FlavorSpec):
    flavor_type: EmbeddedFlavorType  # type: ignore[assignment]
    """What is offered."""


class EmbeddedMetadata(Model):
    name: str
    """The flavor's name at its seller."""


class EmbeddedFlavor(Model):
    metadata: EmbeddedMetadata
    """Its name."""
    spec: EmbeddedFlavorSpec
    """As in a Flavor."""


def _type_data(offer: Offer, amounts: Amounts) -> Object:
    if offer.service:
        service = offer.service.as_json()
        return {
            "configurationTemplate": service.pop("configurationSchema"),
            **service,
            "hostingPolicies": ["Provider"],
        }
    size = format_amounts(amounts._replace(gpu=0), ("cpu", "memory", "pods", "storage"))
    gpu = {"model": offer.gpu_model or "", "cores": amounts.gpu} if offer.capacity.gpu else None
    rules = {
        f"{resource}{rule}": format_quantity(resource, amount)
        for rule, given in (("Min", offer.minimum), ("Step", offer.step))
        for resource, amount in given._replace(storage=0, instances=0).named().items()
    }
    return {
        "characteristics": {"architecture": offer.architecture, **size, "gpu": gpu},
        "policies": {"partitionability": rules},
        "properties": {
            "latency": offer.latency_ms,
            "securityStandards": offer.security_standards,
            "carbonFootprint": offer.carbon_footprint and offer.carbon_footprint.as_json(),
        },
    }


def embed_flavor(name: str, offer: Offer, amounts: Amounts, seller: str | None, *, available: bool) -> Object:
    """A `ShownFlavor` with these amounts as its characteristics."""
    spec = {
        "flavorType": {"typeIdentifier": offer.type, "typeData": _type_data(offer, amounts)},
        "availability": available,
        "price": offer.price and offer.price.as_json(),
        "location": offer.location and offer.location.as_json(),
        "labels": offer.labels or None,
        "providerID": seller,
    }
    return {"metadata": {"name": name}, "spec": spec}

"""Flavor: capacity that this broker offers. Also how other kinds show a whole flavor inside them."""

from contextlib import suppress
from functools import partial
from typing import Any

from broker.amounts import Amounts, FreeAmounts, spell, spell_all, spell_free
from broker.auth import SYSTEM
from broker.cluster import Object
from broker.errors import Conflict, InvalidRequest, NotFound
from broker.flavors import catalogue
from broker.flavors.manifests import Characteristics, FlavorSpec, SliceData
from broker.offers import FlavorType, Offer
from broker.operator.definition import MESSAGE, READY, REASON, Column, Kind
from broker.operator.runtime import Controller, Custom, Operator
from broker.operator.shapes import Status, timestamp
from broker.operator.status import Report
from broker.schema import Model

_SOURCE = "Flavor/"


class FlavorStatus(Status):
    candidate: str | None = None
    """Its name as a PeeringCandidate of this broker."""
    free: FreeAmounts | None = None
    """What is neither held nor sold."""
    creation_time: str | None = None
    """When it was created."""
    last_update_time: str | None = None
    """When its offer last changed."""
    expiration_time: str | None = None
    """Never set: a flavor is offered until it is deleted."""


_SIZE = ".spec.flavorType.typeData.characteristics"
KIND = Kind(
    name="Flavor",
    plural="flavors",
    group="nodecore.fluidos.eu",
    short_name="fl",
    description="Capacity that this broker offers. It counts only in the broker's own namespace. Deleting it "
    "stops the selling and flags its contracts. Labelled Nodes are offered without one.",
    spec=FlavorSpec,
    status=FlavorStatus,
    columns=(
        Column("Arch", f"{_SIZE}.architecture"),
        Column("CPU", f"{_SIZE}.cpu"),
        Column("Free CPU", ".status.free.cpu"),
        Column("Memory", f"{_SIZE}.memory"),
        Column("Free memory", ".status.free.memory"),
        Column("Price", ".spec.price.amount"),
        READY,
        REASON,
        MESSAGE,
    ),
)


async def apply(op: Operator, cr: Custom) -> Report:
    cr.turn.watch(catalogue.pool_id(cr.name))
    cr.turn.rest = 0.5
    source, stored = _SOURCE + cr.name, await op.ctx.db.find(catalogue.Flavor, catalogue.pool_id(cr.name))
    if stored and stored.source not in (source, catalogue.DECLARED):
        raise Conflict(f"The name {cr.name} is taken by the flavor of {stored.source}. Choose another.")
    try:
        spec = cr.spec(FlavorSpec)
        offer = spec.offer()
    except InvalidRequest:
        # The edit may have been meant to stop the selling, or to raise the price.
        if stored and stored.source == source:
            paused = stored.offer.model_copy(update={"for_sale": False})
            await catalogue.put(op.ctx, SYSTEM, {cr.name: paused}, source)
        raise
    offer = offer.model_copy(update={"labels": cr.body["metadata"].get("labels", {}) | offer.labels})
    if stored is None or (stored.offer, stored.source) != (offer, source):
        await catalogue.put(op.ctx, await op.principal(cr.namespace), {cr.name: offer}, source)
    flavor, pool = await catalogue.get(op.ctx, cr.name)
    fields = {
        "candidate": flavor.id,
        "free": spell_free(pool.free, offer.capacity),
        "creationTime": cr.body["metadata"]["creationTimestamp"],
        "lastUpdateTime": timestamp(flavor.updated_at),
    }
    unused = [
        f"spec.{name}" for name in ("owner", "providerID", "networkPropertyType") if cr.body["spec"].get(name)
    ]
    ignored = (*unused, *spec.not_acted_on())
    if any(pool.overhang):
        message = f"Short of what is in use by {pool.overhang}. Selling stops, and contracts are flagged."
        return Report(False, "Overcommitted", message, fields=fields, ignored=ignored)
    if not offer.for_sale:
        return Report(False, "NotForSale", "spec.availability is false.", "Idle", fields, ignored)
    return Report(True, "Offered", f"Offered as {flavor.id}.", fields=fields, ignored=ignored)


async def withdraw_vanished(kind: Kind, source: str, op: Operator) -> None:
    """The sweep of a kind whose objects become flavors."""
    for name in (await catalogue.names_by_source(op.ctx, source)).values():
        if await op.is_gone(kind, op.ctx.settings.namespace, name):
            with suppress(NotFound):
                await catalogue.withdraw(op.ctx, SYSTEM, name)


CONTROLLER = Controller(KIND, apply, sweep=partial(withdraw_vanished, KIND, _SOURCE), home_only=True)


class ShownData(SliceData):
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


class ShownType(Model):
    type_identifier: FlavorType
    """K8Slice or Service."""
    type_data: ShownData
    """The flavor itself."""


class ShownSpec(FlavorSpec):
    flavor_type: ShownType  # type: ignore[assignment]
    """What is offered."""


class ShownMetadata(Model):
    name: str
    """The flavor's name at its seller."""


class ShownFlavor(Model):
    metadata: ShownMetadata
    """Its name."""
    spec: ShownSpec
    """As in a Flavor."""


def _type_data(offer: Offer, amounts: Amounts) -> Object:
    if offer.service:
        service = offer.service.as_json()
        return {
            "configurationTemplate": service.pop("configurationSchema"),
            **service,
            "hostingPolicies": ["Provider"],
        }
    size = spell_all(amounts._replace(gpu=0), ("cpu", "memory", "pods", "storage"))
    gpu = {"model": offer.gpu_model or "", "cores": amounts.gpu} if offer.capacity.gpu else None
    rules = {
        f"{resource}{rule}": spell(resource, amount)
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


def show(name: str, offer: Offer, amounts: Amounts, seller: str | None, *, available: bool) -> Object:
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

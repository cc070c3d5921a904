"""ServiceBlueprint: a service that this broker sells, with the templates that deploy one instance of it."""

from functools import partial
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from broker.allocation.namespace import templates
from broker.allocation.seller import blueprints
from broker.base import documents, schema
from broker.base.errors import Conflict, InvalidRequest
from broker.base.schema import Model, Text
from broker.domain.offers import Offer, Tags
from broker.flavors import service as flavor_service
from broker.flavors.manifests import LoosePrice
from broker.operator import orphans
from broker.operator.controller import Controller, CustomResource, Operator
from broker.operator.kind import MESSAGE, READY, REASON, VERSION, Column, Kind
from broker.operator.schemas import Status
from broker.operator.status import Report

_SOURCE = "ServiceBlueprint/"
_KINDS: Any = {"enum": list(templates.KINDS)}


class ServiceData(Model):
    model_config = ConfigDict(extra="allow", json_schema_extra={"x-kubernetes-preserve-unknown-fields": True})

    api_version: str
    """As in any manifest."""
    kind: Annotated[str, Field(json_schema_extra=_KINDS)]
    """One of these namespaced kinds. No cluster-scoped object can be part of a service."""


class Template(Model):
    name: Text | None = None
    """For whoever reads the blueprint."""
    description: Annotated[str, Field(max_length=2000)] | None = None
    """For whoever reads the blueprint."""
    service_data: ServiceData
    """A manifest with no namespace. Its string values may hold {{ .name }}, and no other template syntax."""


class BlueprintSpec(Model):
    name: Text | None = None
    """The service's name, as buyers see it. This object's name if left out."""
    description: Annotated[str, Field(max_length=2000)] = ""
    """What the service is."""
    category: Text = ""
    """What a categoryFilter matches, such as database."""
    tags: Tags = ()
    """What a tagsFilter matches."""
    hosting_policies: tuple[Literal["Provider", "Consumer", "Shared"], ...] = ("Provider",)
    """Where it may run. Provider must be among them, and is the only one that is acted on."""
    templates: Annotated[list[Template], Field(min_length=1, max_length=50)]
    """The objects of one instance. Buyers never see them, and running instances follow an edit."""
    configuration_schema: dict[str, Any] | None = None
    """The JSON Schema of a buyer's configuration. Without one, every placeholder is a required string."""
    price: LoosePrice | None = None
    """For all maxInstances together, like any flavor's. Without one, the cost is unknown."""
    max_instances: Annotated[int, Field(ge=0, le=10**6)] = 10
    """How many instances can be sold at once."""


class ServiceFlavor(Model):
    name: str
    """The flavor's name."""
    candidate: str
    """Its name as a PeeringCandidate of this broker."""


class BlueprintStatus(Status):
    service_flavors: list[ServiceFlavor] | None = None
    """The flavor that is sold of it."""
    free_instances: int | None = None
    """How many are neither held nor sold."""


KIND = Kind(
    name="ServiceBlueprint",
    plural="serviceblueprints",
    group="nodecore.fluidos.eu",
    short_name="sbp",
    description="A service that this broker sells. It counts only in the broker's own namespace. Deleting it "
    "stops the selling and flags its contracts, whose instances run on until they end.",
    spec=BlueprintSpec,
    status=BlueprintStatus,
    columns=(
        Column("Category", ".spec.category"),
        Column("Instances", ".spec.maxInstances", "integer"),
        Column("Free", ".status.freeInstances", "integer"),
        READY,
        REASON,
        MESSAGE,
    ),
)

# A schema's own rules cannot see inside a manifest, so a policy does: it reads each one as text, in which
# every {{ must start a placeholder. Where the policy is missing, `apply` still refuses the blueprint.
_TEXT = "'%s'.format([t.serviceData])"
_HAS_ONLY_PLACEHOLDERS = (
    f"{_TEXT}.findAll('[{{][{{]').size() == {_TEXT}.findAll(r'{templates.PLACEHOLDER}').size()"
)
POLICY = {
    "failurePolicy": "Fail",
    "matchConstraints": {
        "resourceRules": [
            {
                "apiGroups": [KIND.group],
                "apiVersions": [VERSION],
                "resources": [KIND.plural],
                "operations": ["CREATE", "UPDATE"],
            }
        ]
    },
    "validations": [
        {
            "expression": "(oldObject != null && oldObject.spec == object.spec)"
            f" || object.spec.templates.all(t, {_HAS_ONLY_PLACEHOLDERS})",
            "message": "spec.templates has template syntax other than {{ .name }}",
        }
    ],
}


async def reconcile(op: Operator, cr: CustomResource) -> Report:
    cr.result.subscribe(flavor_service.pool_id(cr.name))
    cr.result.cooldown = 0.5
    source, stored = (
        _SOURCE + cr.name,
        await op.ctx.db.find(flavor_service.Flavor, flavor_service.pool_id(cr.name)),
    )
    if stored and stored.source != source:
        raise Conflict(f"A flavor named {cr.name} exists already ({stored.source}). Choose another name.")
    try:
        documents.check(cr.body["spec"], "spec")
        spec = cr.spec(BlueprintSpec)
        manifests = [template["serviceData"] for template in cr.body["spec"]["templates"]]
        offer = _offer(cr, spec, blueprints.schema_for(manifests, spec.configuration_schema))
    except InvalidRequest as problem:
        consequence = "Its last valid version is still on sale" if stored else "Nothing is offered"
        raise InvalidRequest(f"{problem.detail}. {consequence}.") from None
    await blueprints.publish(op.ctx, await op.principal(cr.namespace), cr.name, offer, manifests, source)

    flavor, pool = await flavor_service.get(op.ctx, cr.name)
    fields = {
        "serviceFlavors": [{"name": flavor.name, "candidate": flavor.id}],
        "freeInstances": pool.free.instances,
    }
    ignored = tuple(f"spec.hostingPolicies {name}" for name in spec.hosting_policies if name != "Provider")
    if any(pool.overhang):
        message = f"Short of what is in use by {pool.overhang}. Selling stops, and contracts are flagged."
        return Report(False, "Overcommitted", message, fields=fields, ignored=ignored)
    return Report(True, "Offered", f"Offered as {flavor.id}.", fields=fields, ignored=ignored)


def _offer(cr: CustomResource, spec: BlueprintSpec, configuration_schema: dict[str, Any]) -> Offer:
    if "Provider" not in spec.hosting_policies:
        raise InvalidRequest.at("hostingPolicies", "must include Provider, the only one that is supported")
    service = spec.model_dump(include={"description", "category", "tags"})
    fields = {
        "type": "Service",
        "capacity": {"instances": spec.max_instances},
        "price": spec.price and spec.price.exact("spec.price"),
        "labels": cr.body["metadata"].get("labels", {}),
        "service": {"name": spec.name or cr.name, **service, "configurationSchema": configuration_schema},
    }
    return schema.parse(Offer, fields)


CONTROLLER = Controller(
    KIND,
    reconcile,
    clean_up_orphans=partial(orphans.withdraw_orphaned_flavors, KIND, _SOURCE),
    home_only=True,
)

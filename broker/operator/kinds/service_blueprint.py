"""The ServiceBlueprint kind: a service that this broker sells, with the templates that deploy one
instance.
"""

from functools import partial
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from broker.allocation.namespace import templates
from broker.allocation.seller import blueprints
from broker.base import documents, schema
from broker.base.errors import Conflict, InvalidRequest
from broker.base.schema import Model, Text
from broker.domain.offers import Offer, Tags
from broker.flavors import model
from broker.flavors import queries as flavor_queries
from broker.flavors.manifests import LoosePrice
from broker.operator import orphans
from broker.operator.controller import Controller, CustomResource, Operator
from broker.operator.kind import MESSAGE, READY, REASON, VERSION, Column, Kind
from broker.operator.schemas import Status
from broker.operator.status import StatusUpdate

_SOURCE = "ServiceBlueprint/"
_KINDS: Any = {"enum": list(templates.KINDS)}


class ServiceData(Model):
    model_config = ConfigDict(extra="allow", json_schema_extra={"x-kubernetes-preserve-unknown-fields": True})

    api_version: str
    """apiVersion is the API version of the object to create."""
    kind: Annotated[str, Field(json_schema_extra=_KINDS)]
    """kind is the kind of the object to create. Only the listed namespaced kinds are allowed."""


class Template(Model):
    name: Text | None = None
    """name identifies the template to readers of the blueprint. It has no effect."""
    description: Annotated[str, Field(max_length=2000)] | None = None
    """description explains the template to readers of the blueprint, in up to 2000 characters. It has no
    effect.
    """
    service_data: ServiceData
    """serviceData is a manifest without a namespace. Its string values may contain placeholders of the form
    {{ .name }}, but no other template syntax.
    """


class BlueprintSpec(Model):
    name: Text | None = None
    """name is the service's name as buyers see it. Defaults to this object's name."""
    description: Annotated[str, Field(max_length=2000)] = ""
    """description explains the service to buyers, in up to 2000 characters. Defaults to empty."""
    category: Text = ""
    """category is the value that a categoryFilter matches, such as database. Defaults to empty."""
    tags: Tags = ()
    """tags are the values that a tagsFilter matches. Defaults to none."""
    hosting_policies: tuple[Literal["Provider", "Consumer", "Shared"], ...] = ("Provider",)
    """hostingPolicies lists where the service may run. It must include Provider, and other values are
    ignored. Defaults to [Provider].
    """
    templates: Annotated[list[Template], Field(min_length=1, max_length=50)]
    """templates are the 1 to 50 objects that make up one instance. Buyers never see them. A change is applied
    to running instances.
    """
    configuration_schema: dict[str, Any] | None = None
    """configurationSchema is the JSON Schema of a buyer's configuration. If unset, every placeholder is a
    required string.
    """
    price: LoosePrice | None = None
    """price is the price of all maxInstances together. If unset, the cost is unknown."""
    max_instances: Annotated[int, Field(ge=0, le=10**6)] = 10
    """maxInstances is how many instances can be sold at once, from 0 to 1000000. Defaults to 10."""


class ServiceFlavor(Model):
    name: str
    """name is the name of the flavor."""
    candidate: str
    """candidate is the flavor's name as a PeeringCandidate of this broker."""


class BlueprintStatus(Status):
    service_flavors: list[ServiceFlavor] | None = None
    """serviceFlavors lists the flavor under which the service is sold."""
    free_instances: int | None = None
    """freeInstances is the number of instances that are neither held nor sold."""


KIND = Kind(
    name="ServiceBlueprint",
    plural="serviceblueprints",
    group="nodecore.fluidos.eu",
    short_name="sbp",
    description="ServiceBlueprint is a service that this broker sells. It takes effect only in the broker's "
    "own namespace. Deleting it stops sales and flags its contracts, whose instances keep running "
    "until the contracts end.",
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

# A CRD's CEL rules cannot read unknown fields, so an admission policy checks each manifest as text: every {{
# must start a placeholder. If the policy is missing, `reconcile` still refuses the blueprint.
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


async def reconcile(op: Operator, cr: CustomResource) -> StatusUpdate:
    cr.result.subscribe(model.pool_id(cr.name))
    cr.result.cooldown = 0.5
    source, stored = (
        _SOURCE + cr.name,
        await op.ctx.db.find(model.Flavor, model.pool_id(cr.name)),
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

    flavor, pool = await flavor_queries.get(op.ctx, cr.name)
    fields = {
        "serviceFlavors": [{"name": flavor.name, "candidate": flavor.id}],
        "freeInstances": pool.free["instances"],
    }
    ignored = tuple(f"spec.hostingPolicies {name}" for name in spec.hosting_policies if name != "Provider")
    if pool.is_overcommitted:
        message = f"Usage exceeds capacity by {pool.overcommitted}. Sales stop, and contracts are flagged."
        return StatusUpdate(False, "Overcommitted", message, fields=fields, ignored=ignored)
    return StatusUpdate(True, "Offered", f"Offered as {flavor.id}.", fields=fields, ignored=ignored)


def _offer(cr: CustomResource, spec: BlueprintSpec, configuration_schema: dict[str, Any]) -> Offer:
    if "Provider" not in spec.hosting_policies:
        raise InvalidRequest.for_field(
            "hostingPolicies", "must include Provider, the only one that is supported"
        )
    service = spec.model_dump(include={"description", "category", "tags"})
    fields = {
        "type": "Service",
        "capacity": {"instances": spec.max_instances},
        "price": spec.price and spec.price.parse("spec.price"),
        "labels": cr.body["metadata"].get("labels", {}),
        "service": {"name": spec.name or cr.name, **service, "configurationSchema": configuration_schema},
    }
    return schema.parse(Offer, fields)


CONTROLLER = Controller(
    KIND,
    reconcile,
    clean_up_orphans=partial(orphans.withdraw_orphaned_flavors, KIND, _SOURCE),
    own_namespace_only=True,
)

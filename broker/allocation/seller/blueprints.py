"""A blueprint is a service's templates, which stay private, and the Service flavor that is sold of them."""

import json
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.validators import validator_for

from broker import events
from broker.allocation.model import resealed
from broker.allocation.namespace import templates, workloads
from broker.base.errors import InvalidRequest
from broker.base.names import digest, printable
from broker.contracts.model import Contract
from broker.db import Record, UnitOfWork
from broker.domain.offers import Offer
from broker.domain.principal import Principal
from broker.flavors import service as flavor_service
from broker.kube.cluster import Object
from broker.runtime.context import Context

# Good anywhere in any kind's name. Python's $ alone would let a final newline through.
_NAME_PART = rf"^(?!{templates.RESERVED_PREFIX}?\b)[a-z]([-a-z0-9]*[a-z0-9])?$(?!\n)"


class Blueprint(Record, table="blueprints"):
    """One for each schema that a flavor has had, kept for the contracts that were configured by it."""

    id: str
    flavor: str
    sealed_templates: str


def schema_for(manifests: list[Object], declared: dict[str, Any] | None) -> dict[str, Any]:
    """Check the templates, and return the schema of the configuration that fills them in."""
    names = templates.check(manifests)
    workloads.quota(manifests)
    if declared is None:
        room = templates.room_in_names(manifests)
        rules = {name: {"pattern": _NAME_PART, "maxLength": length} for name, length in room.items()}
        return {
            "type": "object",
            "properties": {name: {"type": "string", **rules.get(name, {})} for name in names},
            "required": names,
            "additionalProperties": False,
        }
    try:
        validator_for(declared, default=Draft202012Validator).check_schema(declared)
    except (SchemaError, TypeError, AttributeError) as fault:
        why = printable(str(getattr(fault, "message", "$schema must be a URI"))[:200])
        raise InvalidRequest.at("configurationSchema", f"is not a JSON Schema: {why}") from None
    required = declared.get("required")
    certain = {*(required if isinstance(required, list) else ()), *_defaults(declared)}
    if open_ended := [name for name in names if name not in certain]:
        raise InvalidRequest.at(
            "configurationSchema",
            f"must require every placeholder or give it a default. Missing: {', '.join(open_ended)}",
        )
    return declared


async def publish(
    ctx: Context, who: Principal, name: str, offer: Offer, manifests: list[Object], source: str
) -> None:
    """Offer the service. Its running instances follow the new templates, if the schema is still theirs."""
    id, text = _id(name, offer), json.dumps(manifests, sort_keys=True)

    async def work(uow: UnitOfWork) -> None:
        before = await uow.lock(Blueprint, id)
        sealed = resealed(ctx.vault, before.sealed_templates if before else None, text)
        if not before or before.sealed_templates != sealed:
            verb = "updated" if before else "created"
            events.record(uow, who, f"blueprint.{verb}", name, f"Deploys {len(manifests)} objects")
            uow.put(Blueprint(id=id, flavor=name, sealed_templates=sealed))

    await ctx.db.transact(work)  # first, so that nothing is on sale that cannot be deployed
    await flavor_service.put(ctx, who, {name: offer}, source)


async def behind(ctx: Context, contract: Contract) -> list[Object] | None:
    """The templates of a contract for a service."""
    blueprint = contract.offer.service and await ctx.db.find(Blueprint, _id(contract.flavor, contract.offer))
    return json.loads(ctx.vault.open(blueprint.sealed_templates)) if blueprint else None


def values(ctx: Context, contract: Contract) -> dict[str, str]:
    """The buyer's configuration over the schema's defaults, each value as text."""
    sealed = contract.sealed_configuration
    given = _defaults(_schema(contract.offer)) | (json.loads(ctx.vault.open(sealed)) if sealed else {})
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in given.items()}


def _defaults(schema: dict[str, Any]) -> dict[str, Any]:
    fields = schema.get("properties", {}).items()
    return {
        name: field["default"] for name, field in fields if isinstance(field, dict) and "default" in field
    }


def _schema(offer: Offer) -> dict[str, Any]:
    return offer.service.configuration_schema if offer.service else {}


def _id(flavor: str, offer: Offer) -> str:
    return digest(flavor, json.dumps(_schema(offer), sort_keys=True))

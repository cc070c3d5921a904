"""A kind, and the CustomResourceDefinition that is generated from its pydantic models."""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from broker.base.schema import Model
from broker.kube.cluster import Object, Resource
from broker.operator.schemas import Status

VERSION = "v1alpha1"
CRD = Resource("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions")

# What the API server accepts in a schema, of what pydantic writes.
_KEPT = frozenset(
    {"type", "description", "default", "enum", "pattern", "format", "required", "minimum", "maximum"}
    | {"minLength", "maxLength", "minItems", "maxItems", "maxProperties"}
)


class Column(NamedTuple):
    name: str
    path: str
    type: str = "string"
    wide: bool = False


READY = Column("Ready", '.status.conditions[?(@.type=="Ready")].status')
REASON = Column("Reason", '.status.conditions[?(@.type=="Ready")].reason')
MESSAGE = Column("Message", '.status.conditions[?(@.type=="Ready")].message', wide=True)
_AGE = Column("Age", ".metadata.creationTimestamp", "date")


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    plural: str
    group: str
    short_name: str
    description: str
    spec: type[Model]
    status: type[Status]
    columns: tuple[Column, ...]
    phase_field: str | None = None
    """Where its status has a `shapes.Phase`."""
    ours_only: bool = False
    """Only the operator writes it."""

    @property
    def resource(self) -> Resource:
        return Resource(f"{self.group}/{VERSION}", self.name, self.plural)

    @property
    def crd_name(self) -> str:
        return f"{self.plural}.{self.group}"

    def schema(self) -> Object:
        spec = _structural(self.spec, defaults=not self.ours_only)
        is_optional = "required" not in spec and "x-kubernetes-validations" not in spec
        return {
            "type": "object",
            "description": self.description,
            **({} if is_optional else {"required": ["spec"]}),
            "properties": {
                "apiVersion": {"type": "string", "description": f"{self.group}/{VERSION}"},
                "kind": {"type": "string", "description": self.name},
                "metadata": {"type": "object"},
                "spec": {
                    "description": f"What the {self.name} is.",
                    **spec,
                    **({"default": {}} if is_optional else {}),
                },
                "status": {"description": Status.__doc__, **_structural(self.status, defaults=False)},
            },
        }

    def definition(self) -> Object:
        columns = [
            {"name": name, "jsonPath": path, "type": type, **({"priority": 1} if wide else {})}
            for name, path, type, wide in (*self.columns, _AGE)
        ]
        names = {
            "kind": self.name,
            "plural": self.plural,
            "singular": self.name.lower(),
            "shortNames": [self.short_name],
            "categories": ["broker"],
        }
        version = {
            "name": VERSION,
            "served": True,
            "storage": True,
            "subresources": {"status": {}},
            "additionalPrinterColumns": columns,
            "schema": {"openAPIV3Schema": self.schema()},
        }
        spec = {"group": self.group, "scope": "Namespaced", "names": names, "versions": [version]}
        return {**CRD.named(self.crd_name), "spec": spec}


@cache  # the operator compares its CRDs with these every few seconds
def _structural(model: type[Model], *, defaults: bool) -> Object:
    """A model's JSON Schema in the subset that Kubernetes has: no references and no unions."""
    document = model.model_json_schema()

    def convert(node: Object) -> Object:
        node = dict(node)
        if reference := node.pop("$ref", None):
            return convert(document["$defs"][reference.rpartition("/")[2]] | node)
        options = [option for option in node.pop("anyOf", ()) if option.get("type") != "null"]
        if len(options) == 1:
            return convert(options[0] | node)
        result = {key: value for key, value in node.items() if key in _KEPT or key.startswith("x-kubernetes")}
        if options:
            result |= _int_or_string(options)
        if "const" in node:
            result["enum"] = [node["const"]]
        if "description" in result:
            result["description"] = " ".join(result["description"].split())
        if result.get("default") is None or not defaults:
            result.pop("default", None)
        if "items" in node:
            result["items"] = convert(node["items"])
        if "properties" in node:
            result["properties"] = {name: convert(field) for name, field in node["properties"].items()}
        elif isinstance(values := node.get("additionalProperties"), dict) and values:
            result["additionalProperties"] = convert(values)
        elif not options and node.get("type", "object") == "object":
            result["x-kubernetes-preserve-unknown-fields"] = True
        return result

    return convert(document)


def _int_or_string(options: list[Object]) -> dict[str, Any]:
    types = {option.get("type") for option in options}
    if "string" not in types or not types <= {"string", "number", "integer"}:
        raise TypeError(f"A CRD cannot have a field that is one of {types}")
    bounds = {key: value for option in options for key, value in option.items() if key in _KEPT - {"type"}}
    return {"x-kubernetes-int-or-string": True, **bounds}

"""Builds ValidatingAdmissionPolicies with their bindings, and checks that a cluster has them as built."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from broker.kube.cluster import Cluster, Object, Resource, is_subset

POLICY = Resource(
    "admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "validatingadmissionpolicies"
)
BINDING = Resource(
    POLICY.api_version, "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings"
)

_EXEMPTING_FIELDS = {
    "excludeResourceRules",
    "matchConditions",
    "matchExpressions",
    "matchLabels",
    "matchResources",
    "namespaceSelector",
    "objectSelector",
    "resourceNames",
}
"""Adding one of these exempts requests from a policy. The API server's own defaults for them are empty."""


def with_bindings(specs: Mapping[str, Object]) -> list[tuple[Resource, Object]]:
    """Return the manifest of each policy, followed by that of a binding which enforces it everywhere."""
    found = []
    for name, spec in specs.items():
        binding: Object = {"policyName": name, "validationActions": ["Deny"]}
        if "paramKind" in spec:  # an empty selector matches every object of that kind
            binding["paramRef"] = {"selector": {}, "parameterNotFoundAction": "Allow"}
        found += [
            (POLICY, {**POLICY.named(name), "spec": spec}),
            (BINDING, {**BINDING.named(name), "spec": binding}),
        ]
    return found


async def check(
    cluster: Cluster, manifests: Sequence[tuple[Resource, Object]], outdated: str = "is outdated"
) -> list[str]:
    """Return a message, with its remedy, for each policy or binding that is missing or differs."""

    async def problem(resource: Resource, manifest: Object) -> str | None:
        name = manifest["metadata"]["name"]
        live = await cluster.get(resource, name)
        if live is None or not is_subset(manifest["spec"], live["spec"]):
            state = outdated if live else "is missing"
            return f"The {resource.kind} {name} {state}. Run: broker crds install"
        # Applying the manifest again would keep these, because someone else manages them.
        if added := ", ".join(_added_exemptions(manifest["spec"], live["spec"])):
            return f"The {resource.kind} {name} was given {added}. Delete it, and run: broker crds install"
        return None

    return [found for found in await asyncio.gather(*(problem(*each) for each in manifests)) if found]


def _added_exemptions(ours: Any, theirs: Any) -> Iterator[str]:
    """Yield the exempting fields that only `theirs` has. `ours` must be a subset of it."""
    if isinstance(ours, dict):
        yield from (field for field in sorted(_EXEMPTING_FIELDS - ours.keys()) if theirs.get(field))
        for field, value in ours.items():
            yield from _added_exemptions(value, theirs[field])
    elif isinstance(ours, list):
        for pair in zip(ours, theirs, strict=True):
            yield from _added_exemptions(*pair)

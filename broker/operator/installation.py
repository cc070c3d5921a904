"""The CRDs and their admission policies: as manifests, installed, and checked."""

import asyncio
import time
from typing import Any

from broker.allocation.namespace import admission
from broker.base.errors import SetupError
from broker.config import gates
from broker.config.gates import Gate, Gates
from broker.kube.cluster import Cluster, Object, Resource
from broker.operator.controller import is_within
from broker.operator.kind import CRD, VERSION, Kind
from broker.operator.kinds import service_blueprint
from broker.operator.registry import KINDS

POLICY = Resource(
    "admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "validatingadmissionpolicies"
)
BINDING = Resource(
    POLICY.api_version, "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings"
)
REMEDY = "Run: broker crds install"
_ESTABLISH_SECONDS = 60


def manifests(configured: Gates) -> list[tuple[Resource, Object]]:
    return [*((CRD, kind.definition()) for kind in KINDS), *policies(configured)]


def policies(configured: Gates) -> list[tuple[Resource, Object]]:
    """Each gate has one, on or off, so that applying these is all it takes to change a gate."""
    specs = {
        f"{gate.name.lower()}.gates.broker.fluidos.eu": _policy(gate, kind, configured.is_on(gate))
        for gate in gates.ALL
        for kind in KINDS
        if kind.name == gate.kind
    }
    found = []
    for name, spec in (
        specs | {"templates.broker.fluidos.eu": service_blueprint.POLICY} | admission.POLICIES
    ).items():
        binding: Object = {"policyName": name, "validationActions": ["Deny"]}
        if "paramKind" in spec:  # every object of that kind
            binding["paramRef"] = {"selector": {}, "parameterNotFoundAction": "Allow"}
        found += [
            (POLICY, {**POLICY.named(name), "spec": spec}),
            (BINDING, {**BINDING.named(name), "spec": binding}),
        ]
    return found


def _policy(gate: Gate, kind: Kind, is_on: bool) -> Object:
    new, old = f"object.spec.{gate.field}", f"oldObject.spec.{gate.field}"
    # An object from before the gate was turned off can still be changed in its other fields, and deleted.
    unset_or_kept = f"!has({new}) || (oldObject != null && has({old}) && {old} == {new})"
    rule = {"apiGroups": [kind.group], "apiVersions": [VERSION], "resources": [kind.plural]}
    return {
        "failurePolicy": "Fail",
        "matchConstraints": {"resourceRules": [{**rule, "operations": ["CREATE", "UPDATE"]}]},
        "validations": [{"expression": "true" if is_on else unset_or_kept, "message": gate.refusal("spec.")}],
    }


async def install(cluster: Cluster, configured: Gates) -> list[str]:
    """Returns what was applied, once the API server serves it."""
    applied = []
    for resource, manifest in manifests(configured):
        await cluster.apply(resource, manifest)
        applied.append(f"{resource.kind} {manifest['metadata']['name']}")
    deadline = time.monotonic() + _ESTABLISH_SECONDS
    while faults := await check_crds(cluster):
        if time.monotonic() > deadline:
            raise SetupError("\n".join(faults))
        await asyncio.sleep(0.2)
    return applied


async def check_crds(cluster: Cluster) -> list[str]:
    found = await asyncio.gather(*(cluster.get(CRD, kind.crd_name) for kind in KINDS))
    faults = ((kind, _fault(kind, live)) for kind, live in zip(KINDS, found, strict=True))
    return [f"The CRD {kind.crd_name} {fault}. {REMEDY}" for kind, fault in faults if fault]


async def check_policies(cluster: Cluster, configured: Gates) -> list[str]:
    faults = []
    for resource, manifest in policies(configured):
        name = manifest["metadata"]["name"]
        live = await cluster.get(resource, name)
        if live is None or not is_within(manifest["spec"], live["spec"]):
            differs = "does not match BROKER_FEATURE_GATES" if ".gates." in name else "is outdated"
            fault = "is missing" if live is None else differs
            faults.append(f"The {resource.kind} {name} {fault}. {REMEDY}")
    return faults


def _fault(kind: Kind, live: Object | None) -> str | None:
    """One that is being deleted still counts: its objects' finalizers need the operator to the last."""
    if live is None:
        return "is missing"
    version: Object = next((v for v in live["spec"]["versions"] if v["name"] == VERSION and v["served"]), {})
    wanted = {"subresources": {"status": {}}, "schema": {"openAPIV3Schema": _without_prose(kind.schema())}}
    # A newer CRD has all of ours and more, so it passes, and CRDs can be upgraded ahead of the operator.
    if not _is_among(wanted, version):
        return "is outdated"
    conditions = live.get("status", {}).get("conditions") or ()
    return (
        None
        if any(c["type"] == "Established" and c["status"] == "True" for c in conditions)
        else "is not served yet"
    )


def _is_among(ours: Any, theirs: Any) -> bool:
    """Like `is_within`, but a list may have gained rules or values."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return all(_is_among(value, theirs.get(key)) for key, value in ours.items())
    if isinstance(ours, list) and isinstance(theirs, list):
        return all(any(_is_among(item, other) for other in theirs) for item in ours)
    return bool(ours == theirs)


def _without_prose(node: Any) -> Any:
    if isinstance(node, dict):
        prose = {key for key in ("description", "message") if isinstance(node.get(key), str)}
        return {key: _without_prose(value) for key, value in node.items() if key not in prose}
    return [_without_prose(item) for item in node] if isinstance(node, list) else node

"""Generates the ValidatingAdmissionPolicies that are installed with the CRDs, and their bindings."""

from broker.allocation.namespace import admission
from broker.config import gates
from broker.config.gates import Gate, Gates
from broker.kube.cluster import Object, Resource
from broker.kube.policies import with_bindings
from broker.operator.kind import VERSION, Kind
from broker.operator.kinds import service_blueprint
from broker.operator.registry import KINDS

FIXED_POLICIES = with_bindings({"templates.broker.fluidos.eu": service_blueprint.POLICY} | admission.POLICIES)
"""The policies and bindings that depend on no setting."""


def admission_policies(feature_gates: Gates) -> list[tuple[Resource, Object]]:
    """Return every policy and binding."""
    return [*gate_policies(feature_gates), *FIXED_POLICIES]


def gate_policies(feature_gates: Gates) -> list[tuple[Resource, Object]]:
    """A feature gate has a policy whether it is on or off, so changing a gate never requires a deletion."""
    specs = {
        f"{gate.name.lower()}.gates.broker.fluidos.eu": _policy(gate, kind, feature_gates.is_on(gate))
        for gate in gates.ALL
        for kind in KINDS
        if kind.name == gate.kind
    }
    return with_bindings(specs)


def _policy(gate: Gate, kind: Kind, is_on: bool) -> Object:
    new, old = f"object.spec.{gate.field}", f"oldObject.spec.{gate.field}"
    # An object that set the field before the gate was turned off can still be updated and deleted.
    unset_or_kept = f"!has({new}) || (oldObject != null && has({old}) && {old} == {new})"
    rule = {"apiGroups": [kind.group], "apiVersions": [VERSION], "resources": [kind.plural]}
    return {
        "failurePolicy": "Fail",
        "matchConstraints": {"resourceRules": [{**rule, "operations": ["CREATE", "UPDATE"]}]},
        "validations": [{"expression": "true" if is_on else unset_or_kept, "message": gate.refusal("spec.")}],
    }

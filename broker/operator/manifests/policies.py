"""Generates the ValidatingAdmissionPolicies that are installed with the CRDs, and their bindings."""

from broker.allocation.namespace import admission
from broker.config import gates
from broker.config.gates import Gate, Gates
from broker.kube.cluster import Object, Resource
from broker.operator.kind import VERSION, Kind
from broker.operator.kinds import service_blueprint
from broker.operator.registry import KINDS

POLICY = Resource(
    "admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "validatingadmissionpolicies"
)
BINDING = Resource(
    POLICY.api_version, "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings"
)


def admission_policies(feature_gates: Gates) -> list[tuple[Resource, Object]]:
    """Return every policy and binding.

    A feature gate has a policy whether it is on or off, so changing a gate never requires a deletion.
    """
    specs = {
        f"{gate.name.lower()}.gates.broker.fluidos.eu": _policy(gate, kind, feature_gates.is_on(gate))
        for gate in gates.ALL
        for kind in KINDS
        if kind.name == gate.kind
    }
    found = []
    for name, spec in (
        specs | {"templates.broker.fluidos.eu": service_blueprint.POLICY} | admission.POLICIES
    ).items():
        binding: Object = {"policyName": name, "validationActions": ["Deny"]}
        if "paramKind" in spec:  # an empty selector matches every object of that kind
            binding["paramRef"] = {"selector": {}, "parameterNotFoundAction": "Allow"}
        found += [
            (POLICY, {**POLICY.named(name), "spec": spec}),
            (BINDING, {**BINDING.named(name), "spec": binding}),
        ]
    return found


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

"""Admission policies for sold namespaces: the limits that neither RBAC nor a quota can express."""

from broker.allocation.namespace import templates, tenancy
from broker.kube.cluster import Object

_SOLD = {"key": tenancy.SOLD_LABEL, "operator": "Exists"}
_SLICE = {"key": tenancy.SOLD_LABEL, "operator": "In", "values": ["slice"]}
_COUNTED = ["cpu", "memory", "ephemeral-storage", "nvidia.com/gpu", "amd.com/gpu"]


def _policy(where: Object, resource: str, operations: list[str], message: str, *expressions: str) -> Object:
    group = "*" if resource == "*" else ""
    rule = {"apiGroups": [group], "apiVersions": ["*"], "resources": [resource], "scope": "Namespaced"}
    return {
        "failurePolicy": "Fail",
        "matchConstraints": {
            "namespaceSelector": {"matchExpressions": [where]},
            "resourceRules": [rule | {"operations": operations}],
        },
        "validations": [{"expression": e, "message": message, "reason": "Forbidden"} for e in expressions],
    }


def _has_no_finalizer(part: str) -> str:
    return f"{part}.?metadata.?finalizers.orValue([]).size() == 0"


# A finalizer would hold the namespace, and so keep its capacity off sale. The cluster's controllers may set
# their own, but they also copy a template's. A claim gets its protection within the tenant's own request.
_FINALIZERS = _policy(
    _SOLD,
    "*",
    ["CREATE", "UPDATE"],
    "a tenant cannot add a finalizer, to an object or to a template",
    "object.?metadata.?finalizers.orValue([]).all(f,"
    " (oldObject != null && f in oldObject.?metadata.?finalizers.orValue([]))"
    " || (request.kind.kind == 'PersistentVolumeClaim' && f == 'kubernetes.io/pvc-protection'))",
    _has_no_finalizer("object.?spec.?template"),
    _has_no_finalizer("object.?spec.?jobTemplate"),
    _has_no_finalizer("object.?spec.?jobTemplate.?spec.?template"),
    f"object.?spec.?volumeClaimTemplates.orValue([]).all(claim, {_has_no_finalizer('claim')})",
) | {
    "matchConditions": [
        {
            "name": "by-the-tenant",
            "expression": "has(request.namespace) && request.userInfo.username =="
            f" 'system:serviceaccount:' + request.namespace + ':{tenancy.TENANT}'",
        }
    ]
}

_TOKENS = _policy(
    _SOLD,
    "secrets",
    ["CREATE"],
    f"a sold namespace cannot have a Secret of type {templates.TOKEN_SECRET}, whose token never expires",
    f"object.?type.orValue('') != '{templates.TOKEN_SECRET}'",
)

# A quota cannot say "nothing else". Huge pages and extended resources cannot be had without a limit.
_RESOURCES = _policy(
    _SLICE,
    "pods",
    ["CREATE"],
    f"a slice has no resources other than {', '.join(_COUNTED)}",
    *(
        f"{parts}.all(part, part.?resources.?limits.orValue({{}}).all(name, name in {_COUNTED}))"
        for parts in ("[object.spec]", "object.spec.containers", "object.spec.?initContainers.orValue([])")
    ),
)

# Run once for each class. A pod that names none has been given the default's name by now, so a quota on
# every class would refuse all pods in a cluster that has a default.
_PRIORITIES = _policy(
    _SLICE,
    "pods",
    ["CREATE"],
    "a slice's pods cannot have a priority class other than the cluster's default",
    "params.?globalDefault.orValue(false)"
    " || object.spec.?priorityClassName.orValue('') != params.metadata.name",
) | {"paramKind": {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass"}}

POLICIES = {
    "finalizers.tenants.broker.fluidos.eu": _FINALIZERS,
    "tokens.tenants.broker.fluidos.eu": _TOKENS,
    "resources.tenants.broker.fluidos.eu": _RESOURCES,
    "priorities.tenants.broker.fluidos.eu": _PRIORITIES,
}

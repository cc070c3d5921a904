"""Admission policies for sold namespaces: the limits that neither RBAC nor a quota can express."""

from broker.allocation.namespace import manifests, templates
from broker.kube.cluster import Object

_SOLD = {"key": manifests.SOLD_LABEL, "operator": "Exists"}
_SLICE = {"key": manifests.SOLD_LABEL, "operator": "In", "values": ["slice"]}
_IN_QUOTA = ["cpu", "memory", "ephemeral-storage", "nvidia.com/gpu", "amd.com/gpu"]


def _policy(
    namespaces: Object, resource: str, operations: list[str], message: str, *expressions: str
) -> Object:
    group = "*" if resource == "*" else ""
    rule = {"apiGroups": [group], "apiVersions": ["*"], "resources": [resource], "scope": "Namespaced"}
    return {
        "failurePolicy": "Fail",
        "matchConstraints": {
            "namespaceSelector": {"matchExpressions": [namespaces]},
            "resourceRules": [rule | {"operations": operations}],
        },
        "validations": [{"expression": e, "message": message, "reason": "Forbidden"} for e in expressions],
    }


def _has_no_finalizer(part: str) -> str:
    return f"{part}.?metadata.?finalizers.orValue([]).size() == 0"


# A finalizer would block the namespace's deletion, and so keep its capacity from being sold again.
# Controllers may set their own, but they also copy those of templates, so templates are checked too.
# The API server adds a PersistentVolumeClaim's protection finalizer within the tenant's own request.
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
            f" 'system:serviceaccount:' + request.namespace + ':{manifests.TENANT}'",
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

# A quota cannot forbid resources that it does not name. Checking limits is enough, because huge pages and
# extended resources cannot be requested without one.
_RESOURCES = _policy(
    _SLICE,
    "pods",
    ["CREATE"],
    f"a slice has no resources other than {', '.join(_IN_QUOTA)}",
    *(
        f"{parts}.all(part, part.?resources.?limits.orValue({{}}).all(name, name in {_IN_QUOTA}))"
        for parts in ("[object.spec]", "object.spec.containers", "object.spec.?initContainers.orValue([])")
    ),
)

# This is evaluated once for each PriorityClass. A quota on all classes would not do: a pod that names no
# class is given the default one before the quota is checked, so every pod would be refused.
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

"""Admission policies for sold namespaces: the limits that neither RBAC nor a quota can express.

The policies are the same in every cluster. They read what a seller allows from annotations of the sold
namespace, which the operator sets and the buyer cannot change. A missing annotation allows nothing.
They judge only what a request adds, so an object that is older than a policy can still be updated.
"""

from broker.allocation.namespace import manifests, templates
from broker.kube import policies
from broker.kube.cluster import Object

_SOLD = {"key": manifests.SOLD_LABEL, "operator": "Exists"}
_SLICE = {"key": manifests.SOLD_LABEL, "operator": "In", "values": ["slice"]}
_IN_QUOTA = ["cpu", "memory", "ephemeral-storage", "nvidia.com/gpu", "amd.com/gpu"]
_OWN_VOLUME_TYPES = [
    "configMap",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "image",
    "persistentVolumeClaim",
    "projected",
    "secret",
]
_NETWORK_ANNOTATIONS = ["k8s.v1.cni.cncf.io/networks", "v1.multus-cni.io/default-network"]

_BY_THE_TENANT = (
    "has(request.namespace) && request.userInfo.username =="
    f" 'system:serviceaccount:' + request.namespace + ':{manifests.TENANT}'"
)
_BY_A_CONTROLLER = (
    "request.userInfo.username == 'system:kube-controller-manager'"
    " || request.userInfo.username.startsWith('system:serviceaccount:kube-system:')"
)


def _rule(resource: str, *operations: str, group: str = "", scope: str = "Namespaced") -> Object:
    rule = {"apiGroups": [group], "apiVersions": ["*"], "resources": [resource], "scope": scope}
    return rule | {"operations": list(operations)}


def _policy(namespaces: Object | None, rules: list[Object], *validations: Object) -> Object:
    selector = {"namespaceSelector": {"matchExpressions": [namespaces]}} if namespaces else {}
    return {
        "failurePolicy": "Fail",
        "matchConstraints": selector | {"resourceRules": rules},
        "validations": list(validations),
    }


def _require(expression: str, message: str, *, naming: str | None = None) -> Object:
    """Return a validation. `naming` is an annotation of the namespace, whose value ends the message."""
    validation = {"expression": expression, "message": message, "reason": "Forbidden"}
    if naming:
        validation["messageExpression"] = f'"{message}: " + {_annotation(naming, "none")}'
    return validation


def _annotation(name: str, default: str = "") -> str:
    return f"namespaceObject.metadata.?annotations[?'{name}'].orValue('{default}')"


def _is_listed(value: str, annotation: str) -> str:
    return f"({value} != '' && {value} in {_annotation(annotation)}.split(','))"


def _is_unchanged(path: str) -> str:
    return f"(oldObject != null && oldObject.{path} == object.{path})"


def _has_no_finalizer(part: str) -> str:
    return f"{part}.?metadata.?finalizers.orValue([]).size() == 0"


# A finalizer would block the namespace's deletion, and so keep its capacity from being sold again.
# Controllers may set their own, but they also copy those of templates, so templates are checked too.
# The API server adds a PersistentVolumeClaim's protection finalizer within the tenant's own request.
_FINALIZERS = _policy(
    _SOLD,
    [_rule("*", "CREATE", "UPDATE", group="*")],
    *(
        _require(expression, "a tenant cannot add a finalizer, to an object or to a template")
        for expression in (
            "object.?metadata.?finalizers.orValue([]).all(f,"
            " (oldObject != null && f in oldObject.?metadata.?finalizers.orValue([]))"
            " || (request.kind.kind == 'PersistentVolumeClaim' && f == 'kubernetes.io/pvc-protection'))",
            _has_no_finalizer("object.?spec.?template"),
            _has_no_finalizer("object.?spec.?jobTemplate"),
            _has_no_finalizer("object.?spec.?jobTemplate.?spec.?template"),
            f"object.?spec.?volumeClaimTemplates.orValue([]).all(claim, {_has_no_finalizer('claim')})",
        )
    ),
) | {"matchConditions": [{"name": "by-the-tenant", "expression": _BY_THE_TENANT}]}

_TOKENS = _policy(
    _SOLD,
    [_rule("secrets", "CREATE")],
    _require(
        f"object.?type.orValue('') != '{templates.TOKEN_SECRET}'",
        f"a sold namespace cannot have a Secret of type {templates.TOKEN_SECRET}, whose token never expires",
    ),
)

# A quota cannot forbid resources that it does not name. Checking limits is enough, because huge pages and
# extended resources cannot be requested without one.
_RESOURCES = _policy(
    _SLICE,
    [_rule("pods", "CREATE")],
    *(
        _require(
            f"{parts}.all(part, part.?resources.?limits.orValue({{}}).all(name, name in {_IN_QUOTA}))",
            f"a slice has no resources other than {', '.join(_IN_QUOTA)}",
        )
        for parts in ("[object.spec]", "object.spec.containers", "object.spec.?initContainers.orValue([])")
    ),
    _require(
        "object.spec.?resourceClaims.orValue([]).size() == 0",
        "a slice's pods cannot have resourceClaims, because no device is sold that way",
    ),
)

# This is evaluated once for each PriorityClass. A quota on all classes would not do: a pod that names no
# class is given the default one before the quota is checked, so every pod would be refused.
_PRIORITIES = _policy(
    _SLICE,
    [_rule("pods", "CREATE")],
    _require(
        "params.?globalDefault.orValue(false)"
        " || object.spec.?priorityClassName.orValue('') != params.metadata.name",
        "a slice's pods cannot have a priority class other than the cluster's default",
    ),
) | {"paramKind": {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass"}}

# The kubelet mounts volumes and sends probes from the Node, where no NetworkPolicy applies.
_PODS = _policy(
    _SLICE,
    [_rule("pods", "CREATE")],
    _require(
        "!has(object.spec.runtimeClassName)"
        f" || {_is_listed('object.spec.runtimeClassName', manifests.RUNTIME_CLASSES)}",
        "a slice's pods can only have a runtime class that the seller lists",
        naming=manifests.RUNTIME_CLASSES,
    ),
    _require(
        f"object.spec.?volumes.orValue([]).all(v, {' || '.join(f'has(v.{t})' for t in _OWN_VOLUME_TYPES)})",
        f"a slice's pods can only have volumes of the types {', '.join(_OWN_VOLUME_TYPES)}",
    ),
    _require(
        "object.spec.?volumes.orValue([]).all(v, !v.?emptyDir.?sizeLimit.hasValue()"
        " || v.emptyDir.?medium.orValue('') == 'Memory'"
        " || !quantity(v.emptyDir.sizeLimit)"
        f".isGreaterThan(quantity({_annotation(manifests.SCRATCH, '0')})))",
        "an emptyDir cannot be larger than the slice's scratch space",
        naming=manifests.SCRATCH,
    ),
    _require(
        "(object.spec.containers + object.spec.?initContainers.orValue([])).all(c,"
        " [c.?livenessProbe, c.?readinessProbe, c.?startupProbe, c.?lifecycle.?postStart,"
        " c.?lifecycle.?preStop].all(probe,"
        " probe.?httpGet.?host.orValue('') == '' && probe.?tcpSocket.?host.orValue('') == ''))",
        "a slice's probes and lifecycle hooks cannot name a host",
    ),
)

_NETWORK = _policy(
    _SLICE,
    [_rule("services", "CREATE", "UPDATE"), _rule("pods", "CREATE", "UPDATE")],
    _require(
        f"object.spec.?externalIPs.orValue([]).all(ip, {_is_listed('ip', manifests.EXTERNAL_IPS)}"
        " || (oldObject != null && ip in oldObject.spec.?externalIPs.orValue([])))",
        "a slice's Services can only have externalIPs that the seller lists",
        naming=manifests.EXTERNAL_IPS,
    ),
    _require(
        f"{_NETWORK_ANNOTATIONS}.all(name, !(name in object.metadata.?annotations.orValue({{}}))"
        f" || {_is_unchanged('metadata.?annotations[?name]')})",
        "a slice's pods cannot be attached to another network of the seller's",
    ),
)


def _of_each_claim(path: str, is_allowed: str, message: str, naming: str | None = None) -> Object:
    """Return a validation of one optional field of the claims, which is `value` in `is_allowed`."""
    expression = (
        f"variables.claims.all(claim, !claim.{path}.hasValue() || {_is_unchanged(path)}"
        f" || [claim.{path}.value()].all(value, {is_allowed}))"
    )
    return _require(expression, message, naming=naming)


_ONLY_NEW_VOLUMES = "a slice's claims get new volumes, so they cannot have"

# Templates are checked as well as claims, so that the buyer sees the refusal when it applies one.
# The seller's admin is exempt, and so are the controllers that bind a claim by updating it.
_CLAIMS = _policy(
    _SLICE,
    [
        _rule("persistentvolumeclaims", "CREATE", "UPDATE"),
        _rule("pods", "CREATE"),
        _rule("statefulsets", "CREATE", group="apps"),
    ],
    _of_each_claim(
        "?spec.?storageClassName",
        _is_listed("value", manifests.STORAGE_CLASSES),
        "a slice's claims can only have the default storage class or one that the seller lists",
        naming=manifests.STORAGE_CLASSES,
    ),
    _of_each_claim("?spec.?volumeName", "value == ''", f"{_ONLY_NEW_VOLUMES} a volumeName"),
    _of_each_claim("?spec.?selector", "false", f"{_ONLY_NEW_VOLUMES} a selector"),
    *(
        _of_each_claim(
            f"?spec.?{field}",
            "value.kind == 'PersistentVolumeClaim'"
            " && (value.?apiGroup.orValue('') == '' || value.apiGroup == null)"
            " && value.?namespace.orValue(request.namespace) == request.namespace",
            f"{_ONLY_NEW_VOLUMES} a {field} other than a claim of the same namespace",
        )
        for field in ("dataSource", "dataSourceRef")
    ),
    _of_each_claim(
        "?spec.?volumeAttributesClassName",
        "value == ''",
        "a slice's claims cannot have a volumeAttributesClassName",
    ),
    # These override the class, choose the Node, or tell the binder that the claim was bound before.
    _require(
        "variables.claims.all(claim, claim.?metadata.?annotations.orValue({}).all(name,"
        " !name.matches('^(pv|volume|volume[.]alpha|volume[.]beta)[.]kubernetes[.]io/')"
        f" || {_is_unchanged('metadata.?annotations[?name]')}))",
        "a slice's claims cannot set the annotations of Kubernetes' volume controllers",
    ),
) | {
    "matchConditions": [
        {
            "name": "by-or-for-the-tenant",
            "expression": f"({_BY_THE_TENANT}) || (request.operation == 'CREATE' && ({_BY_A_CONTROLLER}))",
        }
    ],
    "variables": [
        {
            "name": "claims",
            "expression": "request.kind.kind == 'PersistentVolumeClaim' ? dyn([object])"
            " : request.kind.kind == 'StatefulSet' ? dyn(object.spec.?volumeClaimTemplates.orValue([]))"
            " : dyn(object.spec.?volumes.orValue([]).filter(v, has(v.ephemeral))"
            ".map(v, v.ephemeral.volumeClaimTemplate))",
        }
    ],
}

# The binder and the scheduler give a claim any free volume that fits, whatever its owner left on it. They do
# that by updating the volume's claimRef, whereas a provisioner creates a new volume with its claimRef set.
# A volume has no namespace, so the policy recognizes a sold one by its name.
_VOLUMES = _policy(
    None,
    [_rule("persistentvolumes", "UPDATE", scope="Cluster")],
    _require(
        f"!object.spec.?claimRef.?namespace.orValue('').startsWith('{manifests.NAMESPACE_PREFIX}')"
        f" || {_is_unchanged('spec.?claimRef.?namespace')}",
        "an existing volume cannot be bound to a claim in a sold namespace",
    ),
)

POLICIES = {
    "finalizers.tenants.broker.fluidos.eu": _FINALIZERS,
    "tokens.tenants.broker.fluidos.eu": _TOKENS,
    "resources.tenants.broker.fluidos.eu": _RESOURCES,
    "priorities.tenants.broker.fluidos.eu": _PRIORITIES,
    "pods.tenants.broker.fluidos.eu": _PODS,
    "network.tenants.broker.fluidos.eu": _NETWORK,
    "claims.tenants.broker.fluidos.eu": _CLAIMS,
    "volumes.tenants.broker.fluidos.eu": _VOLUMES,
}
MANIFESTS = policies.with_bindings(POLICIES)

"""The objects that make a namespace hold exactly one contract."""

import re

from broker.allocation.model import warning
from broker.allocation.namespace import rights, workloads
from broker.auth import limits
from broker.base.names import digest
from broker.config.settings import Settings
from broker.contracts.model import Contract
from broker.domain import quantities
from broker.kube.cluster import Object, Resource

NAMESPACE = Resource("v1", "Namespace", "namespaces")
QUOTA = Resource("v1", "ResourceQuota", "resourcequotas")
LIMIT_RANGE = Resource("v1", "LimitRange", "limitranges")
ACCOUNT = Resource("v1", "ServiceAccount", "serviceaccounts")
EVENT = Resource("v1", "Event", "events")
NETWORK_POLICY = Resource("networking.k8s.io/v1", "NetworkPolicy", "networkpolicies")
BINDING = Resource("rbac.authorization.k8s.io/v1", "RoleBinding", "rolebindings")
ROLE = Resource("rbac.authorization.k8s.io/v1", "ClusterRole", "clusterroles")

TENANT = "broker-tenant"
"""Names the buyer's service account and its binding."""
CONTRACT = "broker-contract"
"""Names the quota, the limit range and the network policy."""
SOLD_LABEL = "broker.fluidos.eu/sold"
BUYER_LABEL = "broker.fluidos.eu/buyer"

_DEFAULT_SHARES = 10
"""A container that names no size gets a tenth of the slice, or a pod's share if there are fewer pods."""
_is_amd = re.compile(r"amd|instinct|radeon|\bmi[0-9]", re.IGNORECASE).search


def namespace(settings: Settings, contract: Contract, name: str) -> Object:
    offer = contract.offer
    labels = {
        "app.kubernetes.io/managed-by": "broker",
        "broker.fluidos.eu/contract": contract.id,
        SOLD_LABEL: "service" if offer.service else "slice",
        BUYER_LABEL: digest(contract.owner),
        "pod-security.kubernetes.io/enforce": settings.pod_security,
    }
    annotations = {"broker.fluidos.eu/owner": contract.owner, "broker.fluidos.eu/flavor": contract.flavor}
    if offer.node:  # read by the admission plugin PodNodeSelector
        host = offer.labels.get("kubernetes.io/hostname", offer.node)
        annotations["scheduler.alpha.kubernetes.io/node-selector"] = f"kubernetes.io/hostname={host}"
    return NAMESPACE.named(name, labels=labels, annotations=annotations)


def isolation_manifests(contract: Contract, service: list[Object] | None) -> list[Object]:
    """What must be in force before anything runs.

    `service` is the rendered templates, if it is one. None leaves out the quota, which is sized by them.
    """
    if contract.offer.service:
        hard, defaults = workloads.quota(service or []), {"defaultRequest": workloads.DEFAULT_REQUESTS}
    else:
        hard, defaults = _slice_quota(contract), {"default": _default_size(contract)}
    # With one of these classes, a buyer's pod would evict the seller's.
    critical = {
        "scopeName": "PriorityClass",
        "operator": "In",
        "values": ["system-cluster-critical", "system-node-critical"],
    }
    quota = [] if service is None else [QUOTA.named(CONTRACT) | {"spec": {"hard": hard}}]
    return [
        *quota,
        QUOTA.named("broker-no-critical-pods")
        | {"spec": {"hard": {"pods": "0"}, "scopeSelector": {"matchExpressions": [critical]}}},
        LIMIT_RANGE.named(CONTRACT) | {"spec": {"limits": [{"type": "Container", **defaults}]}},
        NETWORK_POLICY.named(CONTRACT)
        | {
            "spec": {"podSelector": {}, "policyTypes": ["Ingress"], "ingress": [{"from": _callers(contract)}]}
        },
    ]


def role(contract: Contract) -> str:
    return rights.SERVICE_ROLE if contract.offer.service else rights.SLICE_ROLE


def access(contract: Contract, name: str) -> list[Object]:
    return [
        ACCOUNT.named(TENANT) | {"automountServiceAccountToken": False},
        BINDING.named(TENANT)
        | {
            "roleRef": {"apiGroup": ROLE.group, "kind": ROLE.kind, "name": role(contract)},
            "subjects": [{"kind": ACCOUNT.kind, "name": TENANT, "namespace": name}],
        },
    ]


def notices(contract: Contract, name: str) -> list[Object]:
    """The warning of the end, for whoever works in the namespace and never sees the broker."""
    if contract.warned_end is None:
        return []
    event = {
        "involvedObject": {"apiVersion": "v1", "kind": QUOTA.kind, "name": CONTRACT, "namespace": name},
        "type": "Warning",
        "reason": "ContractEnding",
        "message": warning(contract.warned_end),
        "source": {"component": "broker"},
    }
    return [EVENT.named("broker-contract-ending") | event]


def _slice_quota(contract: Contract) -> dict[str, str]:
    bought = {name: quantities.render(name, amount) for name, amount in contract.resources._asdict().items()}
    both = {"cpu": bought["cpu"], "memory": bought["memory"], "ephemeral-storage": bought["storage"]}
    # A sold node has one vendor's GPUs and all the pods. Of a pool, only the model tells the vendor.
    vendor = "amd" if _is_amd(contract.offer.gpu_model or "") else "nvidia"
    gpus = {maker: contract.offer.node or maker == vendor for maker in ("nvidia", "amd")}
    objects = str(max(100, 5 * contract.resources.pods))
    return {
        **{f"{bound}.{name}": amount for name, amount in both.items() for bound in ("requests", "limits")},
        **{f"requests.{maker}.com/gpu": bought["gpu"] if sold else "0" for maker, sold in gpus.items()},
        "pods": bought["pods"],
        "requests.storage": bought["storage"],
        "services.loadbalancers": "0",
        "services.nodeports": "0",
        **dict.fromkeys(("services", "configmaps", "secrets"), objects),
    }


def _default_size(contract: Contract) -> dict[str, str]:
    bought = contract.resources
    shares = min(bought.pods, _DEFAULT_SHARES)
    sizes = {"cpu": bought.cpu // shares, "memory": bought.memory // shares}
    return {name: quantities.render(name, max(size, 1)) for name, size in sizes.items()}


def _callers(contract: Contract) -> list[Object]:
    """A slice hears only itself. A service also hears its buyer's others, and a peer is one buyer."""
    selectors = [{BUYER_LABEL: digest(contract.owner)}] if contract.offer.service else []
    if contract.offer.service and (home := limits.namespace_of(contract.owner)):
        selectors.append({"kubernetes.io/metadata.name": home})
    return [{"podSelector": {}}, *({"namespaceSelector": {"matchLabels": labels}} for labels in selectors)]

"""Computes what a pod requests of its Node, in the same way as the scheduler."""

from collections.abc import Mapping
from functools import reduce
from typing import Any

from broker.domain import quantities
from broker.domain.amounts import ZERO, Amounts

_RESOURCE_NAMES = {
    "cpu": "cpu",
    "memory": "memory",
    "ephemeral-storage": "storage",
    "nvidia.com/gpu": "gpu",
    "amd.com/gpu": "gpu",
}


def requests_of(pod: Mapping[str, Any]) -> Amounts:
    spec, status = pod["spec"], pod.get("status", {})
    if status.get("phase") in ("Succeeded", "Failed"):
        return ZERO
    running = {
        c["name"]: c for key in ("containerStatuses", "initContainerStatuses") for c in status.get(key, ())
    }

    def requests(container: Mapping[str, Any]) -> Amounts:
        # During an in-place resize, the larger of the desired and the actual request counts.
        return _requested(container).at_least(_requested(running.get(container["name"], {})))

    # Init containers run one at a time, each beside the sidecars that were started before it.
    sidecars = start_up = ZERO
    for container in spec.get("initContainers", ()):
        start_up = start_up.at_least(sidecars.plus(requests(container)))
        if container.get("restartPolicy") == "Always":
            sidecars = sidecars.plus(requests(container))
    total = start_up.at_least(reduce(Amounts.plus, map(requests, spec["containers"]), sidecars))
    # Pod-level requests replace those of the containers.
    total = Amounts({**total, **_requested(spec)})
    return Amounts(total.plus(_amounts(spec.get("overhead", {}))), pods=1)


def _requested(holder: Mapping[str, Any]) -> Amounts:
    return _amounts(holder.get("resources", {}).get("requests", {}))


def _amounts(given: Mapping[str, Any]) -> Amounts:
    total = ZERO
    for name in given.keys() & _RESOURCE_NAMES.keys():
        resource = _RESOURCE_NAMES[name]
        try:
            amount = quantities.parse(resource, given[name], demand=True)
        except ValueError:  # it is over our limit, and so more than any Node has
            amount = quantities.limit_of(resource)
        total = total.plus(Amounts({resource: amount}))
    return total

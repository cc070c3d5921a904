"""What a pod takes from its Node, counted as the scheduler counts it."""

from collections.abc import Mapping
from functools import reduce
from typing import Any

from broker.domain import quantities
from broker.domain.amounts import NOTHING, Amounts

_NAMES = {
    "cpu": "cpu",
    "memory": "memory",
    "ephemeral-storage": "storage",
    "nvidia.com/gpu": "gpu",
    "amd.com/gpu": "gpu",
}


def requests_of(pod: Mapping[str, Any]) -> Amounts:
    spec, status = pod["spec"], pod.get("status", {})
    if status.get("phase") in ("Succeeded", "Failed"):
        return NOTHING
    running = {
        c["name"]: c for key in ("containerStatuses", "initContainerStatuses") for c in status.get(key, ())
    }

    def of(container: Mapping[str, Any]) -> Amounts:
        # While a resize is under way, the larger of the wanted and the actual counts.
        return _larger(_requested(container), _requested(running.get(container["name"], {})))

    # Init containers run one at a time, each beside the sidecars that were started before it.
    sidecars = start_up = NOTHING
    for container in spec.get("initContainers", ()):
        start_up = _larger(start_up, sidecars.plus(of(container)))
        if container.get("restartPolicy") == "Always":
            sidecars = sidecars.plus(of(container))
    total = _larger(start_up, reduce(Amounts.plus, map(of, spec["containers"]), sidecars))
    # Requests for the pod as a whole stand in place of its containers'.
    total = total._replace(**_requested(spec).named())
    return total.plus(_amounts(spec.get("overhead", {})))._replace(pods=1)


def _requested(holder: Mapping[str, Any]) -> Amounts:
    return _amounts(holder.get("resources", {}).get("requests", {}))


def _amounts(given: Mapping[str, Any]) -> Amounts:
    total = NOTHING
    for name in given.keys() & _NAMES.keys():
        try:
            amount = quantities.parse(_NAMES[name], given[name], demand=True)
        except ValueError:  # beyond our limits, and so beyond any Node
            amount = quantities.LIMITS[_NAMES[name]]
        total = total.plus(Amounts(**{_NAMES[name]: amount}))
    return total


def _larger(a: Amounts, b: Amounts) -> Amounts:
    return Amounts._make(map(max, a, b))

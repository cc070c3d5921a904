"""The REST API under /v1, one module for each noun."""

from api.rest import (
    candidates,
    contracts,
    discoveries,
    events,
    flavors,
    namespaces,
    peers,
    rates,
    reservations,
    tokens,
    whoami,
)

# Routes are matched in order, so the busiest come first.
ROUTERS = [
    module.router
    for module in (
        reservations,
        candidates,
        discoveries,
        contracts,
        flavors,
        peers,
        tokens,
        namespaces,
        rates,
        events,
        whoami,
    )
]

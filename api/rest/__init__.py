"""The REST API under /v1, one module for each noun."""

from api.rest import (
    allocations,
    candidates,
    contracts,
    discoveries,
    events,
    flavors,
    handovers,
    namespaces,
    peers,
    rates,
    reservations,
    solvers,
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
        solvers,
        allocations,
        handovers,
        flavors,
        peers,
        tokens,
        namespaces,
        rates,
        events,
        whoami,
    )
]

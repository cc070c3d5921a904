"""Everything that the operator serves and runs."""

from broker.allocation.namespace import provisioning
from broker.operations.jobs import periodic_jobs as servers_chores
from broker.operator.kinds import (
    allocation,
    blueprint,
    candidate,
    deals,
    discovery,
    flavor,
    known_cluster,
    reservation,
    solver,
)
from broker.operator.runtime import Controller, Operator
from broker.runtime.background import PeriodicJob

CONTROLLERS: list[Controller] = [
    discovery.CONTROLLER,
    candidate.CONTROLLER,
    reservation.CONTROLLER,
    deals.TRANSACTIONS,
    deals.CONTRACTS,
    flavor.CONTROLLER,
    known_cluster.CONTROLLER,
    allocation.CONTROLLER,
    blueprint.CONTROLLER,
    solver.CONTROLLER,
]
KINDS = [controller.kind for controller in CONTROLLERS]


def periodic_jobs(op: Operator) -> list[PeriodicJob]:
    """A server's background work, so that an operator is whole without one, and the seller's handovers."""
    return [*servers_chores(op.ctx.settings), *(provisioning.periodic_jobs(op.cluster) if op.is_home else [])]

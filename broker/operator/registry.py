"""Everything that the operator serves and runs."""

from broker import retention
from broker.allocation import delivery, provisioning
from broker.background import Chore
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
from broker.reservation.chores import chores as reservation_chores
from broker.solver.sweep import chores as solver_chores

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


def chores(op: Operator) -> list[Chore]:
    """A server's background work, so that an operator is whole without one, and the seller's handovers."""
    settings = op.ctx.settings
    selling = provisioning.chores(op.cluster) if op.is_home else []
    return [
        *reservation_chores(settings),
        *solver_chores(settings),
        Chore(delivery.sweep),
        retention.CHORE,
        *selling,
    ]

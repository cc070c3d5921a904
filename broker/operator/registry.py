"""Everything that the operator serves and runs."""

from broker.background import Chore
from broker.operator.kinds import candidate, deals, discovery, flavor, known_cluster, reservation
from broker.operator.runtime import Controller, Operator
from broker.reservation.chores import chores as reservation_chores

CONTROLLERS: list[Controller] = [
    discovery.CONTROLLER,
    candidate.CONTROLLER,
    reservation.CONTROLLER,
    deals.TRANSACTIONS,
    deals.CONTRACTS,
    flavor.CONTROLLER,
    known_cluster.CONTROLLER,
]
KINDS = [controller.kind for controller in CONTROLLERS]


def chores(op: Operator) -> list[Chore]:
    """The same background work as a server's, so that an operator is whole without one."""
    return [*reservation_chores(op.ctx.settings)]

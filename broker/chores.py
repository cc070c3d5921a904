"""The background work that every server process and every operator runs."""

from broker import retention
from broker.allocation import delivery
from broker.background import Chore
from broker.reservation.chores import chores as reservation_chores
from broker.settings import Settings
from broker.solver.sweep import chores as solver_chores


def chores(settings: Settings) -> list[Chore]:
    return [*reservation_chores(settings), *solver_chores(settings), Chore(delivery.sweep), retention.CHORE]

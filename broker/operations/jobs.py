"""The background work that every server process and every operator runs."""

from broker.allocation.buyer import jobs
from broker.config.settings import Settings
from broker.operations import retention
from broker.reservation.chores import chores as reservation_chores
from broker.runtime.background import Chore
from broker.solver.jobs import chores as solver_chores


def chores(settings: Settings) -> list[Chore]:
    return [*reservation_chores(settings), *solver_chores(settings), Chore(jobs.sweep), retention.CHORE]

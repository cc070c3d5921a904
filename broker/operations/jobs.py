"""The background work that every server process and every operator runs."""

from broker.allocation.buyer import jobs
from broker.config.settings import Settings
from broker.operations import retention
from broker.reservation.periodic_jobs import periodic_jobs as reservation_chores
from broker.runtime.background import PeriodicJob
from broker.solver.jobs import periodic_jobs as solver_chores


def periodic_jobs(settings: Settings) -> list[PeriodicJob]:
    return [*reservation_chores(settings), *solver_chores(settings), PeriodicJob(jobs.sweep), retention.CHORE]

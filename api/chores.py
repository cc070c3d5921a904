"""The background work that every server process runs."""

from broker import ledger
from broker.allocation import delivery
from broker.background import Chore
from broker.candidates.refresh import check_idle_peers
from broker.contracts import sweep as contract_sweep
from broker.discovery.flow import refresh_subscriptions
from broker.reservation import standings
from broker.reservation import sweep as reservation_sweep
from broker.settings import Settings
from broker.solver import sweep as solver_sweep


def chores(settings: Settings) -> list[Chore]:
    return [
        Chore(ledger.expire_due),
        Chore(reservation_sweep.sweep),
        Chore(contract_sweep.sweep),
        Chore(refresh_subscriptions),
        Chore(standings.watch_sellers, every=settings.refresh_seconds),
        Chore(check_idle_peers, every=settings.peer_check_seconds / 4),
        Chore(delivery.sweep),
        *solver_sweep.chores(settings),
    ]

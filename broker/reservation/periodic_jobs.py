"""The background work that reservations rest on. Servers and operators both run it."""

from broker import ledger
from broker.candidates.refresh import check_idle_peers
from broker.config.settings import Settings
from broker.contracts import jobs as contract_sweep
from broker.discovery.service import refresh_subscriptions
from broker.reservation import jobs
from broker.reservation.remote import contract_sync
from broker.runtime.background import PeriodicJob


def periodic_jobs(settings: Settings) -> list[PeriodicJob]:
    return [
        PeriodicJob(ledger.expire_due),
        PeriodicJob(jobs.sweep),
        PeriodicJob(contract_sweep.sweep),
        PeriodicJob(refresh_subscriptions),
        PeriodicJob(contract_sync.watch_sellers, every=settings.refresh_seconds),
        PeriodicJob(check_idle_peers, every=settings.peer_check_seconds / 4),
    ]

"""The background work that reservations rest on. Servers and operators both run it."""

from broker import ledger
from broker.candidates.refresh import check_idle_peers
from broker.config.settings import Settings
from broker.contracts import jobs as contract_sweep
from broker.discovery.service import refresh_subscriptions
from broker.reservation import jobs
from broker.reservation.remote import contract_sync
from broker.runtime.background import Chore


def chores(settings: Settings) -> list[Chore]:
    return [
        Chore(ledger.expire_due),
        Chore(jobs.sweep),
        Chore(contract_sweep.sweep),
        Chore(refresh_subscriptions),
        Chore(contract_sync.watch_sellers, every=settings.refresh_seconds),
        Chore(check_idle_peers, every=settings.peer_check_seconds / 4),
    ]

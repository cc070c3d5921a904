"""The background work that reservations rest on. Servers and operators both run it."""

from broker import ledger
from broker.background import Chore
from broker.candidates.refresh import check_idle_peers
from broker.contracts import sweep as contract_sweep
from broker.discovery.flow import refresh_subscriptions
from broker.reservation import standings, sweep
from broker.settings import Settings


def chores(settings: Settings) -> list[Chore]:
    return [
        Chore(ledger.expire_due),
        Chore(sweep.sweep),
        Chore(contract_sweep.sweep),
        Chore(refresh_subscriptions),
        Chore(standings.watch_sellers, every=settings.refresh_seconds),
        Chore(check_idle_peers, every=settings.peer_check_seconds / 4),
    ]

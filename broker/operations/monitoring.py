"""Answers a Prometheus scrape: who may make it, what this server has counted, and what the database knows."""

import asyncio
import os
import secrets
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from sqlalchemy import func, select

import broker
from broker.auth import tokens
from broker.base.errors import Overloaded
from broker.base.names import LOCAL
from broker.contracts.model import Contract, ContractPhase, Side
from broker.db import Now, of_peer
from broker.domain.amounts import RESOURCES
from broker.domain.principal import Principal, Role
from broker.flavors import totals
from broker.ledger import Pool
from broker.ledger.model import TOTAL_OVERHANG
from broker.peers.service import Outcome, Peer
from broker.reservation.model import Intent, Reservation
from broker.runtime.context import Context
from broker.telemetry import metrics

CONTENT_TYPE = CONTENT_TYPE_PLAIN_0_0_4
ROLES = (Role.VIEWER, Role.ADMIN)
"""Not a user, since the figures cover every owner."""
PATIENCE_SECONDS = 4
"""For the token's check and again for the figures, so that both fit in Prometheus's default of 10."""

_SCRAPER = Principal("metrics", Role.VIEWER)
_UNCHECKED = Principal("unchecked", Role.VIEWER)
_UNITS = {"cpu": ("core", 1000), "memory": ("byte", 1), "storage": ("byte", 1)}


async def identify(ctx: Context, authorization: str) -> Principal:
    secret, own = tokens.presented(authorization), ctx.settings.metrics_token
    if own and secrets.compare_digest(tokens.hashed(secret), tokens.hashed(own.get_secret_value())):
        return _SCRAPER
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            return await tokens.authenticate(ctx, secret)
    except (Overloaded, TimeoutError):
        return _UNCHECKED


async def scrape(ctx: Context, who: Principal, *also: Metric) -> bytes:
    """A caller whose token could not be checked learns only what /readyz tells anyone."""
    if who is _UNCHECKED:
        return generate_latest(_Families([_database_up(False)]))
    figures = await ctx.singleton(_Reader).figures()
    version = gauge("broker_build_info", "Always 1.", {(broker.__version__,): 1}, "version")
    known = [version, _database_up(figures is not None), *(figures or ()), *also]
    return await asyncio.to_thread(lambda: generate_latest(_Families([*known, *_counted()])))


def gauge(name: str, meaning: str, values: float | Mapping[tuple[str, ...], float], *labels: str) -> Metric:
    family = GaugeMetricFamily(name, meaning, labels=labels)
    for label_values, value in values.items() if isinstance(values, Mapping) else [((), values)]:
        family.add_metric(label_values, value)
    return family


class _Families(NamedTuple):
    families: list[Metric]

    def collect(self) -> list[Metric]:
        return self.families


def _counted() -> Iterable[Metric]:
    """Several workers count into files, which outlast a worker that dies: see `broker.cli.commands.serve`."""
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        return MultiProcessCollector(None).collect()  # type: ignore[no-untyped-call, no-any-return]
    return metrics.REGISTRY.collect()


def _database_up(is_up: bool) -> Metric:
    return gauge("broker_database_up", "Whether the database answered this scrape in time.", is_up)


class _Reader:
    """Scrapes share the reading that is under way, so together they take at most one connection."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._reading: asyncio.Task[list[Metric] | None] | None = None
        ctx.cleanup.push_async_callback(self._stop)

    async def figures(self) -> list[Metric] | None:
        if self._reading is None or self._reading.done():
            self._reading = asyncio.create_task(self._read())
        done, _ = await asyncio.wait([self._reading], timeout=PATIENCE_SECONDS)
        return done.pop().result() if done else None

    async def _read(self) -> list[Metric] | None:
        try:
            return [f for read in (_capacity, _contracts, _peers, _owed) for f in await read(self._ctx)]
        except Overloaded:
            return None

    async def _stop(self) -> None:
        if self._reading:
            self._reading.cancel()
            await asyncio.wait([self._reading])


async def _capacity(ctx: Context) -> list[Metric]:
    amounts: dict[tuple[str, ...], float] = {}
    for state, figures in (await totals.usage(ctx))._asdict().items():
        for resource, amount in zip(RESOURCES, figures, strict=True):
            unit, parts = _UNITS.get(resource, ("integer", 1))
            amounts[resource, unit, state] = amount / parts
    (shrunk,) = await ctx.db.scalars(
        select(func.count()).where(of_peer(Pool.c.id, LOCAL), TOTAL_OVERHANG > 0)
    )
    return [
        gauge("broker_capacity", "The sum over this broker's flavors.", amounts, "resource", "unit", "state"),
        gauge("broker_shrunk_flavors", "Flavors that were shrunk below what is held and sold.", shrunk),
    ]


async def _contracts(ctx: Context) -> list[Metric]:
    alike = (Contract.c.side, Contract.c.phase)
    found = await ctx.db.rows(
        select(*alike, func.count()).where(Contract.c.ended_at.is_(None)).group_by(*alike)
    )
    counts: dict[tuple[str, ...], float] = {
        (side, phase): 0 for side in Side for phase in (ContractPhase.ACTIVE, ContractPhase.ENDING)
    }
    counts.update(((side, phase), count) for side, phase, count in found)
    return [gauge("broker_contracts", "Contracts that take capacity.", counts, "side", "phase")]


async def _peers(ctx: Context) -> list[Metric]:
    checked = await ctx.db.rows(select(Peer.c.id, Peer.c.outcome).where(Peer.c.outcome.is_not(None)))
    states: dict[tuple[str, ...], float] = {(name,): outcome == Outcome.OK for name, outcome in checked}
    return [gauge("broker_peer_up", "Whether the peer gave its catalogue when last asked.", states, "peer")]


async def _owed(ctx: Context) -> list[Metric]:
    """Calls that a seller has left unanswered, and deadlines that no process has acted on."""
    intent = Reservation.c.intent
    calls = [call for call in Intent if call != Intent.CHOOSE]
    unanswered = await ctx.db.rows(
        select(intent, func.count(), func.min(Reservation.c.updated_at))
        .where(intent.is_not(None), intent != Intent.CHOOSE, Reservation.c.problem.is_not(None))
        .group_by(intent)
    )
    next_due = select(func.min(Reservation.c.due_at)).where(Reservation.c.due_at.is_not(None))
    ((now, due),) = await ctx.db.rows(select(Now(), next_due.scalar_subquery()))
    counts: dict[tuple[str, ...], float] = {(call,): 0 for call in calls}
    counts.update(((call,), count) for call, count, _ in unanswered)
    oldest = min((since for *_, since in unanswered), default=now)
    return [
        gauge("broker_unknown_outcomes", "Calls that a seller may or may not have acted on.", counts, "call"),
        gauge("broker_unknown_outcome_age_seconds", "Of the oldest of them.", (now - oldest).total_seconds()),
        gauge(
            "broker_background_lag_seconds",
            "How far the expiry, renewal or repeat that is longest due is behind its time.",
            max((now - (due or now)).total_seconds(), 0),
        ),
    ]

"""Finds the rows whose CR is gone, for the controllers' sweeps."""

from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from typing import TypeVar

from broker.auth import limits
from broker.base.errors import NotFound
from broker.discovery.model import Discovery
from broker.domain.principal import SYSTEM
from broker.flavors import service as flavor_service
from broker.operator.controller import Operator
from broker.operator.kind import Kind
from broker.reservation.model import Reservation
from broker.solver.model import Solver

Row = TypeVar("Row", Discovery, Reservation, Solver)
"""A row whose `origin` names the CR that asked for it."""


async def orphaned_rows(op: Operator, kind: Kind, rows: Iterable[Row]) -> AsyncIterator[tuple[Row, str]]:
    """Those of this operator's namespaces whose CR is gone, each as it is now and with its namespace."""
    for row in rows:
        namespace = limits.namespace_of(row.owner) or ""
        is_deleted = op.serves(namespace) and await op.is_deleted(kind, namespace, row.origin or "", row.id)
        # Read again: a finalizer may have dealt with it since the list was made.
        if is_deleted and (current := await op.ctx.db.find(type(row), row.id)) and current.origin:
            yield current, namespace


async def withdraw_orphaned_flavors(kind: Kind, source: str, op: Operator) -> None:
    """The sweep of a kind whose objects become flavors."""
    for name in (await flavor_service.names_by_source(op.ctx, source)).values():
        if await op.is_deleted(kind, op.ctx.settings.namespace, name):
            with suppress(NotFound):
                await flavor_service.withdraw(op.ctx, SYSTEM, name)

"""Warns of contracts that are near their end, and ends the sold ones that have reached it."""

from functools import partial

from sqlalchemy import select, union

from broker import ledger
from broker.contracts import lifecycle
from broker.contracts.model import Contract, EndReason
from broker.db import Now, Prepared, UnitOfWork
from broker.domain.principal import SYSTEM
from broker.runtime.background import all_of
from broker.runtime.context import Context

_IS_DUE = union(*(select(Contract.c.id).where(at <= Now()) for at in (Contract.c.warn_at, Contract.c.due_at)))
_DUE = Prepared(select(Contract.table).where(Contract.c.id.in_(_IS_DUE)).limit(1000))


async def sweep(ctx: Context) -> None:
    due = map(Contract.from_row, await ctx.db.fetch(_DUE, {}))
    await all_of(ledger.commit(ctx, partial(_catch_up, id=contract.id), contract.needs) for contract in due)


def _catch_up(uow: UnitOfWork, id: str) -> None:
    contract = uow.get(Contract, id)
    if contract.warn_at and contract.warn_at <= uow.now:
        lifecycle.warn(uow, SYSTEM, contract)
    if contract.due_at and contract.due_at <= uow.now:
        lifecycle.end(uow, SYSTEM, uow.get(Contract, id), EndReason.EXPIRED)

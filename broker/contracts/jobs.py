"""Warns of contracts that are near their end, and ends the sold ones that have reached it."""

from dataclasses import dataclass

from sqlalchemy import select

from broker import ledger
from broker.contracts import lifecycle
from broker.contracts.model import Contract, EndReason
from broker.db import Now, UnitOfWork
from broker.domain.principal import SYSTEM
from broker.ledger import Command, Needs
from broker.runtime.background import PeriodicJob
from broker.runtime.context import Context


@dataclass
class ActOnDeadlines(Command[None]):
    seen: Contract

    def needs(self) -> Needs:
        return self.seen.needs()

    def apply(self, uow: UnitOfWork) -> None:
        contract = uow.get(Contract, self.seen.id)
        if contract.warn_at and contract.warn_at <= uow.now:
            lifecycle.warn(uow, SYSTEM, contract)
        if contract.due_at and contract.due_at <= uow.now:
            lifecycle.end(uow, SYSTEM, contract, EndReason.EXPIRED)


async def _act_on_deadlines(ctx: Context, id: str) -> None:
    if contract := await ctx.db.find(Contract, id):
        await ledger.commit(ctx, ActOnDeadlines(contract))


_due = (
    select(Contract.id)
    .where(Contract.warn_at <= Now())
    .union(select(Contract.id).where(Contract.due_at <= Now()))
)
JOBS = [PeriodicJob("contract-deadlines", _act_on_deadlines, due=select(_due.subquery()), concurrency=250)]

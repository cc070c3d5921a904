"""One effect for each `Idempotency-Key`. The receipt is committed with the effect, or neither is.

A repeat that arrives while the first is in flight waits for it: both try to insert the same receipt, and
the loser's transaction runs again and finds it.
"""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Index

from broker.base.errors import BrokerError, IdempotencyMismatch, Problem
from broker.base.names import digest
from broker.db import Record, UnitOfWork


class IdempotencyRecord(Record, table="receipts"):
    id: str
    fingerprint: str | None
    """Of the request. A tombstone has none, and answers any request."""
    result: str | None = None
    refusal: Problem | None = None
    created_at: datetime


Index("receipts_by_age", IdempotencyRecord.c.created_at)


class DuplicateRequest(Exception):
    """The key was used before, and `result` is what the flow kept then, usually an id."""

    def __init__(self, result: str) -> None:
        super().__init__()
        self.result = result


@dataclass(frozen=True)
class IdempotencyKey:
    id: str
    fingerprint: str | None

    @classmethod
    def of(cls, caller: str, key: str, fingerprint: str | None) -> "IdempotencyKey":
        return cls(digest(caller, key), fingerprint)

    def check(self, receipt: IdempotencyRecord | None) -> None:
        """Raise the first outcome if there was one."""
        if receipt is None:
            return
        if receipt.fingerprint not in (None, self.fingerprint):
            raise IdempotencyMismatch("This Idempotency-Key was used for another request. Use a new key.")
        raise (
            BrokerError.from_problem(receipt.refusal)
            if receipt.refusal
            else DuplicateRequest(receipt.result or "")
        )

    def keep_refusal(self, uow: UnitOfWork, refusal: BrokerError) -> None:
        problem = refusal.as_problem()
        uow.put(
            IdempotencyRecord(id=self.id, fingerprint=self.fingerprint, refusal=problem, created_at=uow.now)
        )


async def check(uow: UnitOfWork, key: IdempotencyKey | None) -> None:
    """For a flow's own transaction. `ledger.commit` checks the keys of a whole group at once."""
    if key:
        key.check(await uow.lock(IdempotencyRecord, key.id))


def keep(uow: UnitOfWork, key: IdempotencyKey | None, result: str) -> None:
    if key:
        uow.put(IdempotencyRecord(id=key.id, fingerprint=key.fingerprint, result=result, created_at=uow.now))

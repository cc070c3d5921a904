"""One effect for each `Idempotency-Key`. The receipt is committed with the effect, or neither is.

A repeat that arrives while the first is in flight waits for it: both try to insert the same receipt, and
the loser's transaction runs again and finds it.
"""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Index

from broker.base.errors import BrokerError, IdempotencyMismatch, Problem
from broker.base.names import digest
from broker.db import Book, Record


class Receipt(Record, table="receipts"):
    id: str
    fingerprint: str | None
    """Of the request. A tombstone has none, and answers any request."""
    result: str | None = None
    refusal: Problem | None = None
    created_at: datetime


Index("receipts_by_age", Receipt.c.created_at)


class AlreadyDone(Exception):
    """The key was used before, and `result` is what the flow kept then, usually an id."""

    def __init__(self, result: str) -> None:
        super().__init__()
        self.result = result


@dataclass(frozen=True)
class Key:
    id: str
    fingerprint: str | None

    @classmethod
    def of(cls, caller: str, key: str, fingerprint: str | None) -> "Key":
        return cls(digest(caller, key), fingerprint)

    def check(self, receipt: Receipt | None) -> None:
        """Raise the first outcome if there was one."""
        if receipt is None:
            return
        if receipt.fingerprint not in (None, self.fingerprint):
            raise IdempotencyMismatch("This Idempotency-Key was used for another request. Use a new key.")
        raise (
            BrokerError.from_problem(receipt.refusal)
            if receipt.refusal
            else AlreadyDone(receipt.result or "")
        )

    def keep_refusal(self, book: Book, refusal: BrokerError) -> None:
        problem = refusal.as_problem()
        book.put(Receipt(id=self.id, fingerprint=self.fingerprint, refusal=problem, created_at=book.now))


async def check(book: Book, key: Key | None) -> None:
    """For a flow's own transaction. `ledger.commit` checks the keys of a whole group at once."""
    if key:
        key.check(await book.lock(Receipt, key.id))


def keep(book: Book, key: Key | None, result: str) -> None:
    if key:
        book.put(Receipt(id=key.id, fingerprint=key.fingerprint, result=result, created_at=book.now))

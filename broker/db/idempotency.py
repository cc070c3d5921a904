"""Gives each `Idempotency-Key` one effect. The key's record is committed together with that effect.

A repeat that arrives while the first request is in flight waits for it: both try to insert the same record,
and the transaction that loses is retried and then finds it.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from broker.base.errors import BrokerError, IdempotencyMismatch, Problem
from broker.base.names import digest
from broker.db import Base, Document, Transaction, UnitOfWork


class IdempotencyRecord(Base):
    """The outcome of the first request with a key: a result, or an error."""

    __tablename__ = "idempotency_records"

    id: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[str | None]
    """A hash of the request. A tombstone has none, and matches any request."""
    result: Mapped[str | None] = mapped_column(default=None)
    error: Mapped[Problem | None] = mapped_column(Document(Problem), default=None)
    created_at: Mapped[datetime]


Index("idempotency_records_by_age", IdempotencyRecord.created_at)


class Replay(NamedTuple):
    """The outcome of a command that an earlier request has already carried out."""

    result: str


@dataclass(frozen=True)
class IdempotencyKey:
    id: str
    fingerprint: str | None

    @classmethod
    def of(cls, owner_id: str, key: str, fingerprint: str | None) -> "IdempotencyKey":
        return cls(digest(owner_id, key), fingerprint)

    def result_in(self, record: IdempotencyRecord | None) -> str | None:
        """Return the first request's result, or None if this is the first. Raises its error if it failed."""
        if record is None:
            return None
        if record.fingerprint not in (None, self.fingerprint):
            raise IdempotencyMismatch("This Idempotency-Key was used for another request. Use a new key.")
        if record.error:
            raise BrokerError.from_problem(record.error)
        return record.result


def stored_result(uow: UnitOfWork, key: IdempotencyKey | None) -> str | None:
    """Return `key.result_in` for the key's record, which must have been loaded."""
    return key.result_in(uow.find(IdempotencyRecord, key.id)) if key else None


async def load_stored_result(tx: Transaction, key: IdempotencyKey | None) -> str | None:
    if key:
        await tx.load(IdempotencyRecord, [key.id])
    return stored_result(tx, key)


def store_result(uow: UnitOfWork, key: IdempotencyKey | None, result: str) -> None:
    """Store what a repeat needs to give the same answer, which is usually an id."""
    if key:
        uow.add(IdempotencyRecord(id=key.id, fingerprint=key.fingerprint, result=result, created_at=uow.now))


def store_error(uow: UnitOfWork, key: IdempotencyKey, error: BrokerError) -> None:
    problem = error.as_problem()
    uow.add(IdempotencyRecord(id=key.id, fingerprint=key.fingerprint, error=problem, created_at=uow.now))

"""A command is one operation on the ledger: the rows that it needs, and what it does with them."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from broker.db import Base
from broker.db.idempotency import IdempotencyKey
from broker.domain.principal import Principal

if TYPE_CHECKING:
    from broker.ledger.group_commit import GroupUnitOfWork

Outcome = TypeVar("Outcome", covariant=True)

RowId = tuple[type[Base], str | None]
"""A model and an id. An id of None is skipped."""


class Needs(NamedTuple):
    """The rows to load before a command is applied. Each row comes with its relationships."""

    pools: Collection[str] = ()
    """The pools to lock."""
    locks: Collection[RowId] = ()
    """Other rows to lock."""
    reads: Collection[RowId] = ()
    """Rows that are only read, or that only change under the lock of one of `pools`, such as holds."""
    owner: Principal | None = None
    """The owner of the rows that the command may create. Its account is locked."""
    key: IdempotencyKey | None = None
    """The request's key. Its record is loaded, and a refusal is stored under it."""

    def also_reading(self, *rows: RowId) -> "Needs":
        return self._replace(reads=[*self.reads, *rows])


class Command(ABC, Generic[Outcome]):
    @abstractmethod
    def needs(self) -> Needs: ...

    @abstractmethod
    def apply(self, uow: "GroupUnitOfWork") -> Outcome:
        """Make the change and return its outcome, or raise a `BrokerError`, which undoes the change.

        This does no I/O. It runs again on a new unit of work if the transaction is retried.
        """


def ids_by_model(rows: Iterable[RowId]) -> dict[type[Base], set[str]]:
    """Group the ids by model, in the order of table names, which is the order in which rows are locked."""
    ids: dict[type[Base], set[str]] = defaultdict(set)
    for model, id in rows:
        if id:
            ids[model].add(id)
    return dict(sorted(ids.items(), key=lambda item: item[0].__tablename__))

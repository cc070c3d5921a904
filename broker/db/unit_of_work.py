"""The working copy of one write transaction: rows are loaded, changed in memory, and written together."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, TypeVar

from sqlalchemy import Select, Table, delete, select
from sqlalchemy.ext.asyncio import AsyncConnection

from broker.db import writing
from broker.db.columns import Now, among, metadata
from broker.db.driver import Driver, Prepared, Question, Rows, together
from broker.db.records import Record
from broker.db.writing import Write

R = TypeVar("R", bound=Record)
RowKey = tuple[type[Record], str]

_CLOCK = select(Now())


@cache
def by_ids(table: Table, *, lock: bool = False) -> Prepared:
    query = select(table).where(among(table.c.id, "ids"))
    # Rows are locked in id order, so that two transactions never wait for each other.
    return Prepared(query.order_by(table.c.id).with_for_update(key_share=True) if lock else query)


@cache
def _write_order(table: Table) -> int:
    return metadata.sorted_tables.index(table)


class UnitOfWork:
    now: datetime
    """The database's clock, as last read in this transaction."""

    def __init__(self, connection: AsyncConnection, driver: Driver) -> None:
        self.connection, self.driver = connection, driver
        self._stored: dict[RowKey, Record | None] = {}
        self._changed: dict[RowKey, Record | None] = {}
        self._appended: list[Record] = []
        self._undo: list[tuple[RowKey, Record | None]] = []

    async def read_clock(self) -> None:
        self.now = (await self.connection.execute(_CLOCK)).scalar_one()

    async def load(self, kind: type[Record], ids: Iterable[str], *, lock: bool = True) -> None:
        """Bring rows in, with one statement. An id that has no row is remembered as absent."""
        await self.load_all([(kind, ids)], lock=lock)

    async def load_all(
        self, rows: Iterable[tuple[type[Record], Iterable[str]]], *also: Question, lock: bool = True
    ) -> list[Rows]:
        """`load` for several tables in turn, and then the answers to other queries, in one round trip."""
        missing = ((kind, {id for id in ids if (kind, id) not in self._stored}) for kind, ids in rows)
        wanted = [(kind, ids) for kind, ids in missing if ids]
        questions = [(by_ids(kind.table, lock=lock), {"ids": ids}) for kind, ids in wanted]
        answers = await together(self.driver, [*questions, *also])
        for (kind, ids), found in zip(wanted, answers, strict=False):
            self.adopt(map(kind.from_row, found), looked_for=[(kind, id) for id in ids])
        return answers[len(wanted) :]

    def recheck_missing_rows(self, rows: Iterable[tuple[type[Record], Iterable[str]]]) -> list[Question]:
        """Queries for those of these loaded rows that were absent, which no lock keeps so."""
        if self.driver.is_sqlite:  # which has one writer at a time
            return []
        absent = ((kind, [id for id in ids if self._stored[kind, id] is None]) for kind, ids in rows)
        return [(by_ids(kind.table), {"ids": ids}) for kind, ids in absent if ids]

    async def lock(self, kind: type[R], id: str) -> R | None:
        await self.load(kind, [id])
        return self.find(kind, id)

    async def select(self, kind: type[R], query: Select[Any]) -> list[R]:
        """Bring in the rows that a query finds. The caller sees to their locks."""
        records = [kind.from_row(row) for row in await self.connection.execute(query)]
        self.adopt(records)
        return records

    def adopt(self, records: Iterable[Record], looked_for: Iterable[RowKey] = ()) -> None:
        """Take in rows that were just read. Those that were looked for and are not among them are absent."""
        self._stored.update(dict.fromkeys(looked_for))
        self._stored.update((_key(record), record) for record in records)

    def find(self, kind: type[R], id: str) -> R | None:
        """The row as this transaction has left it so far. It must have been loaded or put."""
        key = (kind, id)
        record: Any = self._changed[key] if key in self._changed else self._stored[key]
        return record  # type: ignore[no-any-return]  # `cast` would build its type at each call

    def get(self, kind: type[R], id: str) -> R:
        record = self.find(kind, id)
        if record is None:
            raise LookupError(f"{kind.__name__} {id} has no row")
        return record

    def put(self, record: R) -> R:
        """Insert or update. A concurrent insert of the same id makes the whole transaction run again."""
        self._change(_key(record), record)
        return record

    def delete(self, record: Record) -> None:
        self._change(_key(record), None)

    def append(self, record: Record) -> None:
        """Insert a row that the database numbers."""
        self._appended.append(record)

    def savepoint(self) -> "_Attempt":
        """Keep the changes made inside only if no exception leaves: a savepoint that costs no statement."""
        return _Attempt(self, len(self._undo), len(self._appended))

    def undo(self, changes: int, appended: int) -> None:
        """Go back to when only so many changes were made, and so many rows appended."""
        while len(self._undo) > changes:
            key, before = self._undo.pop()
            self._changed[key] = before
        del self._appended[appended:]

    async def flush(self) -> None:
        inserts: dict[Table, list[dict[str, Any]]] = defaultdict(list)
        updates: dict[Table, list[dict[str, Any]]] = defaultdict(list)
        differing: dict[Table, set[str]] = defaultdict(set)
        deletes: dict[Table, list[str]] = defaultdict(list)
        for (kind, id), record in self._changed.items():
            stored = self._stored.get((kind, id))
            if record is stored:
                continue
            if record is None:
                deletes[kind.table].append(id)
            elif stored is None:
                inserts[kind.table].append(record.to_row())
            elif columns := record.differences(stored):
                updates[kind.table].append(record.to_row())
                differing[kind.table].update(columns)
        for record in self._appended:
            row = record.to_row()
            del row["id"]
            inserts[record.table].append(row)

        batches = [(Write(table, tuple(rows[0]), False), rows) for table, rows in inserts.items()]
        batches += [
            (Write(table, tuple(sorted(differing[table])), True), rows) for table, rows in updates.items()
        ]
        await writing.write(self.driver, sorted(batches, key=lambda batch: _write_order(batch[0].table)))
        for table in sorted(deletes, key=_write_order, reverse=True):
            await self.connection.execute(delete(table).where(among(table.c.id, deletes[table])))
        self._stored |= self._changed
        self._changed, self._appended, self._undo = {}, [], []

    def _change(self, key: RowKey, record: Record | None) -> None:
        self._undo.append((key, self._changed.get(key, self._stored.get(key))))
        self._changed[key] = record


@dataclass(slots=True)
class _Attempt:
    uow: UnitOfWork
    changes: int
    appended: int

    def __enter__(self) -> None:
        pass

    def __exit__(self, failure: object, *_: object) -> None:
        if failure:
            self.uow.undo(self.changes, self.appended)


def _key(record: Record) -> RowKey:
    return type(record), record.__dict__["id"]

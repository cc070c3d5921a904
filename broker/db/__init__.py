"""Storage on SQLite or PostgreSQL: records, the book that a transaction writes in, and the engine."""

from broker.db.columns import Now, among, metadata, of_peer, sparse_index
from broker.db.driver import Prepared
from broker.db.engine import Database
from broker.db.records import Record, References, Spread, replace
from broker.db.unit_of_work import UnitOfWork

__all__ = [
    "Database",
    "Now",
    "Prepared",
    "Record",
    "References",
    "Spread",
    "UnitOfWork",
    "among",
    "metadata",
    "of_peer",
    "replace",
    "sparse_index",
]

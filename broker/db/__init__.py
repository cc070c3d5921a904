"""Storage on SQLite or PostgreSQL: the declarative base, column types, and transactions."""

from broker.db.base import Base, foreign_key, partial_index
from broker.db.engine import Database
from broker.db.expressions import Now, in_array
from broker.db.types import Document
from broker.db.unit_of_work import Transaction, UnitOfWork

__all__ = [
    "Base",
    "Database",
    "Document",
    "Now",
    "Transaction",
    "UnitOfWork",
    "foreign_key",
    "in_array",
    "partial_index",
]

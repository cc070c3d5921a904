"""What the sold namespaces and the peers say, and the database does not know yet."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from broker.contracts.receipt import Receipt
from broker.db import Base, Document
from broker.domain.amounts import Amounts, format_amounts
from broker.events import State


class UnknownSale(Base):
    """A contract that has a namespace, or that its buyer reports, and that the database lacks."""

    __tablename__ = "unknown_sales"

    id: Mapped[str] = mapped_column(primary_key=True)
    """The contract's id."""
    namespace: Mapped[str | None]
    """None if only its buyer's statement has it."""
    owner: Mapped[str]
    candidate: Mapped[str]
    """The pool in which its resources count as taken."""
    resources: Mapped[Amounts]

    def event_state(self) -> State:
        return {"namespace": self.namespace, "owner": self.owner, "resources": format_amounts(self.resources)}


class Statement(Base):
    """The contracts that a peer says it has bought here. It has the id of the peer's owner."""

    __tablename__ = "statements"

    id: Mapped[str] = mapped_column(primary_key=True)
    receipts: Mapped[tuple[Receipt, ...]] = mapped_column(Document(tuple[Receipt, ...]))
    is_pending: Mapped[bool]
    """Whether it waits for `broker db reconcile`."""
    received_at: Mapped[datetime]

    def event_state(self) -> State:
        return {"contracts": len(self.receipts), "pending": self.is_pending}

"""The audit trail: `record` writes an event, and `feed` reads them."""

from broker.events.model import State, record

__all__ = ["State", "record"]

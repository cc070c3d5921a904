"""The audit trail: `record` writes an event, and `feed` reads them."""

from broker.events.model import record

__all__ = ["record"]

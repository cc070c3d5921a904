"""The audit trail. An event is written in the transaction of the change that it tells of."""

from datetime import datetime

from sqlalchemy import Index

from broker.db import Record, UnitOfWork
from broker.db.records import Serial
from broker.domain.principal import Principal


class Event(Record, table="events"):
    id: Serial = 0
    at: datetime
    actor: str
    type: str
    """What happened, as `noun.verb`: `reservation.held`."""
    subject: str
    """The id or name of what it happened to."""
    detail: str
    owner: str | None
    """Whose thing the subject is. A user sees only the events of their own."""
    candidate: str | None
    """The candidate whose figures may have changed with it."""


Index("events_by_subject", Event.c.subject)
Index("events_by_owner", Event.c.owner, Event.c.id)


def record(
    uow: UnitOfWork,
    who: Principal,
    type: str,
    subject: str,
    detail: str,
    *,
    owner: str | None = None,
    candidate: str | None = None,
) -> None:
    uow.append(
        Event(
            at=uow.now,
            actor=who.name,
            type=type,
            subject=subject,
            detail=detail,
            owner=owner,
            candidate=candidate,
        )
    )

"""The whole audit: the ledger, the contracts on it, and the reservations on both."""

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from broker.contracts import audit as contracts
from broker.db import Database
from broker.ledger import Hold, HoldState
from broker.ledger import audit as ledger
from broker.reservation.model import Phase, Reservation


async def audit(db: Database) -> list[str]:
    """Every fault found, in one snapshot of the database."""
    async with db.snapshot() as connection:
        return [
            *await ledger.audit(connection),
            *await contracts.audit(connection),
            *await _reservations(connection),
        ]


async def _reservations(connection: AsyncConnection) -> list[str]:
    phase, state = Reservation.c.phase, Hold.c.state
    wrong = (
        ((phase == Phase.PURCHASED) & (state != HoldState.SOLD))
        # A hold may expire a moment before its reservation follows.
        | ((phase == Phase.HELD) & state.not_in([HoldState.HELD, HoldState.EXPIRED]))
        | (Reservation.c.ended_at.is_not(None) & Reservation.c.intent.is_(None) & (state == HoldState.HELD))
    )
    pairs = select(Reservation.c.id, phase, state).join_from(
        Reservation.table, Hold.table, Hold.c.id == Reservation.c.hold
    )
    awaited = select(Reservation.c.hold).where(Reservation.c.intent.is_not(None))
    leaked = select(Hold.c.id).where(
        state == HoldState.HELD, Hold.c.expires_at.is_(None), Hold.c.id.not_in(awaited)
    )
    return [
        *(
            f"Reservation {r} is {p} and its hold is {s}."
            for r, p, s in await connection.execute(pairs.where(wrong))
        ),
        *(
            f"Hold {id} cannot expire, and no reservation is waiting on it."
            for id in await connection.scalars(leaked)
        ),
    ]

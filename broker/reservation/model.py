"""A reservation and its state machine."""

from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Any

from sqlalchemy import ColumnElement, Index

from broker import events
from broker.base.errors import Problem
from broker.base.names import LOCAL, peer_of
from broker.contracts.model import Contract
from broker.db import Record, References, UnitOfWork, of_peer, replace, sparse_index
from broker.db.idempotency import IdempotencyKey
from broker.domain.amounts import NOTHING, Amounts
from broker.domain.money import Price
from broker.domain.principal import Limits, Principal, Role
from broker.ledger import Hold, Needs
from broker.peers.wire import ContractRenewal


class Phase(StrEnum):
    PENDING = "Pending"
    """The seller's answer is not known yet. Nothing expires meanwhile."""
    HELD = "Held"
    PURCHASED = "Purchased"
    RELEASED = "Released"
    EXPIRED = "Expired"
    FAILED = "Failed"


NEXT: dict[Phase, set[Phase]] = {
    Phase.PENDING: {Phase.PENDING, Phase.HELD, Phase.PURCHASED, Phase.RELEASED, Phase.EXPIRED, Phase.FAILED},
    Phase.HELD: {Phase.PENDING, Phase.HELD, Phase.PURCHASED, Phase.RELEASED, Phase.EXPIRED, Phase.FAILED},
    Phase.PURCHASED: {Phase.PURCHASED, Phase.RELEASED, Phase.EXPIRED},
    Phase.RELEASED: set(),
    Phase.EXPIRED: set(),
    Phase.FAILED: set(),
}


class Intent(StrEnum):
    """What is owed to a peer. It is recorded before the call and cleared with the outcome."""

    RESERVE = "reserve"
    CHOOSE = "choose"
    """The seller refused, and the next best candidate is to be tried."""
    PURCHASE = "purchase"
    RENEW = "renew"
    RELEASE = "release"


class Reservation(Record, table="reservations"):
    id: str
    owner: str
    phase: Phase = Phase.PENDING
    origin: str | None = None
    """The name of the CR that asked for it, for as long as that CR exists."""
    items: tuple[str, ...] | None = None
    """For a bundle, which has no candidate or hold of its own: the reservations that it consists of."""
    bundle: str | None = None

    # What was asked.
    discovery: str | None
    asked: Amounts
    hold_seconds: int
    buy: bool
    duration_seconds: int
    auto_renew: bool
    max_cost_per_hour: Decimal | None
    sealed_configuration: str | None
    solver_id: str | None

    # What was granted.
    candidate: str = ""
    flavor: str = ""
    hold: str = ""
    """Also the Idempotency-Key at the seller."""
    resources: Amounts = NOTHING
    price: Price | None = None
    cost_per_hour: Decimal | None = None
    expires_at: datetime | None = None
    contract: Annotated[str, References("contracts.id")] | None = None

    # Where it stands with a peer.
    transaction: str | None = None
    intent: Intent | None = None
    attempts: int = 0
    request_id: str | None = None
    """Of the request that made the last call due. Every repeat of the call carries it."""
    renewal: ContractRenewal | None = None
    tried: tuple[str, ...] | None = None
    """The peers, candidates and slices that were refused, and are not asked for again."""
    limits: Limits | None = None
    """The owner's, for a claim that is made again in the background."""
    problem: Problem | None = None
    """Why it failed, or what is holding it up."""

    due_at: datetime | None = None
    """When the sweep next has something to do for it."""
    created_at: datetime
    updated_at: datetime
    ended_at: datetime | None = None

    @property
    def peer(self) -> str:
        return peer_of(self.candidate)

    @property
    def is_remote(self) -> bool:
        return self.peer not in (LOCAL, "")

    @property
    def has_ended(self) -> bool:
        return not NEXT[self.phase]

    @property
    def is_calling(self) -> bool:
        """A call to the seller is under way, and none has gone unanswered."""
        return self.intent == Intent.CHOOSE or (self.intent is not None and self.problem is None)

    @property
    def needs_admin(self) -> bool:
        """The outcome is unknown, and the seller has no way to tell."""
        return self.phase == Phase.PENDING and self.due_at is None and not self.items

    @property
    def claimant(self) -> Principal:
        return Principal(self.owner, Role.USER, self.limits)

    def needs(self, key: IdempotencyKey | None = None) -> Needs:
        """What a decision about it needs, as long as it keeps this hold and this contract."""
        locks = [(Reservation, self.id), (Contract, self.contract)]
        return Needs(pools=[self.candidate], locks=locks, reads=[(Hold, self.hold)], key=key)


Index("reservations_by_age", Reservation.c.created_at, Reservation.c.id)
Index("reservations_by_owner", Reservation.c.owner, Reservation.c.created_at, Reservation.c.id)
IS_LIVE_BUNDLE = Reservation.c["items"].is_not(None) & Reservation.c.ended_at.is_(None)
sparse_index("reservations_live_bundles", Reservation.c.id, where=IS_LIVE_BUNDLE)
sparse_index("reservations_by_bundle", Reservation.c.bundle)
sparse_index("reservations_by_origin", Reservation.c.origin)
sparse_index("reservations_by_due", Reservation.c.due_at)
sparse_index("reservations_by_contract", Reservation.c.contract)
sparse_index("reservations_by_end", Reservation.c.ended_at)
sparse_index("reservations_by_intent", Reservation.c.intent)


def stands_with(peer: str) -> ColumnElement[bool]:
    """It is on one of the peer's flavors, and has not ended or still owes the peer a call."""
    is_open = Reservation.c.ended_at.is_(None) | Reservation.c.intent.is_not(None)
    return of_peer(Reservation.c.candidate, peer) & is_open


def move(
    uow: UnitOfWork, who: Principal, before: Reservation, phase: Phase, why: str, **changes: Any
) -> Reservation:
    """The only way that a phase changes: checked against `NEXT`, and with its event."""
    if phase not in NEXT[before.phase]:
        raise RuntimeError(f"{before.id} cannot go from {before.phase} to {phase}")
    fields: dict[str, Any] = {"intent": None, "attempts": 0, "renewal": None, "problem": None, "due_at": None}
    fields |= {"updated_at": uow.now, "ended_at": None if NEXT[phase] else uow.now, **changes}
    after = uow.put(replace(before, phase=phase, **fields))
    record_event(uow, who, after, "renewed" if phase == before.phase != Phase.PENDING else phase.lower(), why)
    return after


def record_event(uow: UnitOfWork, who: Principal, reservation: Reservation, verb: str, why: str) -> None:
    where = {"owner": reservation.owner, "candidate": reservation.candidate or None}
    events.record(uow, who, f"reservation.{verb}", reservation.id, why, **where)

"""The two ends of making a contract usable: the buyer's allocation, and the seller's handover."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

from sqlalchemy import Index

from broker import events
from broker.base import times
from broker.db import Record, References, UnitOfWork, sparse_index
from broker.db.vault import Vault
from broker.domain.principal import Principal
from broker.peers.wire import Workload


class Tended(Record):
    """What background work keeps current for as long as its contract lasts: see `turns`."""

    id: str
    owner: str
    message: str
    workload: Workload | None = None
    """For a service: whether its pods are ready. That is no part of the phase."""
    endpoints: tuple[str, ...] = ()
    sealed_credentials: str | None = None
    sealed_kubeconfig: str | None = None
    token_expires_at: datetime | None = None
    ends_at: datetime | None = None
    """The contract's end, once that is near enough to warn of."""
    due_at: datetime | None
    busy_until: datetime | None = None
    created_at: datetime
    updated_at: datetime
    ended_at: datetime | None = None


class AllocationPhase(StrEnum):
    PROVISIONING = "Provisioning"
    ACTIVE = "Active"
    """This broker has used the credentials, and they have not expired."""
    RELEASED = "Released"
    FAILED = "Failed"


class Allocation(Tended, table="allocations"):
    contract: Annotated[str, References("contracts.id")]
    phase: AllocationPhase = AllocationPhase.PROVISIONING
    reason: str | None = None
    """The code of why it failed, or of what is holding it up."""
    server: str | None = None
    namespace: str | None = None
    accepted: bool = False
    """Whether the seller has taken the request."""
    trying_since: datetime | None
    """Cleared once it has been Active: from then on, nothing but the seller's word makes it fail."""


class HandoverPhase(StrEnum):
    PROVISIONING = "Provisioning"
    READY = "Ready"
    FAILED = "Failed"
    ENDING = "Ending"
    RELEASED = "Released"


class Handover(Tended, table="handovers"):
    """It has the id of its contract."""

    phase: HandoverPhase = HandoverPhase.PROVISIONING
    cause: str | None = None
    """The cluster's own words for what went wrong. They may quote a template, so no buyer is told."""
    applied: dict[str, str]
    """A mark for each object in the cluster: see `upkeep`."""
    token_for: str | None = None
    """Stands for the account and the address that the kubeconfig was made for."""
    refresh_at: datetime | None = None

    @property
    def namespace(self) -> str:
        return f"broker-{self.id}"


Index("allocations_by_contract", Allocation.c.contract, unique=True)
Index("allocations_by_age", Allocation.c.created_at, Allocation.c.id)
Index("allocations_by_owner", Allocation.c.owner, Allocation.c.created_at, Allocation.c.id)
sparse_index("allocations_live", Allocation.c.due_at, where=Allocation.c.ended_at.is_(None))
Index("handovers_by_age", Handover.c.created_at, Handover.c.id)
sparse_index("handovers_live", Handover.c.due_at, where=Handover.c.ended_at.is_(None))


def resealed(vault: Vault, sealed: str | None, text: str) -> str:
    """Sealing never gives the same result twice, so keep the old one if its text is the same."""
    return sealed if sealed and vault.open(sealed) == text else vault.seal(text)


def record_event(
    uow: UnitOfWork, who: Principal, record: Allocation | Handover, verb: str, detail: str
) -> None:
    noun = "allocation" if isinstance(record, Allocation) else "handover"
    events.record(uow, who, f"{noun}.{verb}", record.id, detail, owner=record.owner)


def warning(end: datetime) -> str:
    return (
        f"The contract ends at {times.format_time(end)} unless it is renewed. "
        "Its namespace is then deleted, with everything in it."
    )

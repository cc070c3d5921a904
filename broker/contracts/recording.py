"""Records a contract's events."""

from broker import events
from broker.contracts.model import Contract
from broker.db import UnitOfWork
from broker.domain.principal import Principal
from broker.events import State


def record_change(
    uow: UnitOfWork, who: Principal, contract: Contract, before: State, verb: str, detail: str
) -> None:
    """Record an event that the contract's buyer also learns of, by polling for `changed_at`."""
    contract.changed_at = uow.now
    record_event(uow, who, contract, before, verb, detail)


def record_event(
    uow: UnitOfWork, who: Principal, contract: Contract, before: State | None, verb: str, detail: str
) -> None:
    events.record(
        uow,
        who,
        f"contract.{verb}",
        contract.id,
        detail,
        before=before,
        after=contract.event_state(),
        owner=contract.principal,
        candidate=contract.line.candidate,
    )

"""Opens and closes handovers. This needs no cluster, so any process can do it, and `jobs` does the rest."""

from dataclasses import dataclass
from datetime import timedelta

from broker import ledger
from broker.allocation.changes import record_event
from broker.allocation.model import Handover, HandoverPhase, Heartbeat
from broker.allocation.seller import blueprints, queries
from broker.base import times
from broker.base.errors import Conflict, NotSupported
from broker.contracts import lifecycle
from broker.contracts import queries as contracts
from broker.contracts.model import Contract
from broker.db import Transaction, UnitOfWork
from broker.domain.principal import SYSTEM, Principal
from broker.ledger import Command, Needs
from broker.peers import wire
from broker.runtime.context import Context

HEARTBEAT_SECONDS = 10
HEARTBEAT_TIMEOUT = timedelta(seconds=6 * HEARTBEAT_SECONDS)
"""After this long without a heartbeat, the broker counts as having no cluster."""
_OPERATOR = "operator"


async def request(ctx: Context, buyer: Principal, contract_id: str) -> wire.Handover:
    """Have the operator hand a contract over. This is idempotent, and restarts a handover that has failed."""
    contract = await queries.contract_sold_to(ctx, buyer, contract_id)
    is_deployable = not contract.line.offer.service or bool(await blueprints.templates_of(ctx, contract))
    await ledger.commit(ctx, RequestHandover(ctx, buyer, contract, is_deployable))
    return await queries.status(ctx, buyer, contract.id)


@dataclass
class RequestHandover(Command[None]):
    ctx: Context
    buyer: Principal
    contract: Contract
    is_deployable: bool
    """False for a service that has no templates."""

    def needs(self) -> Needs:
        needs = self.contract.needs()
        return needs._replace(
            locks=[(Handover, self.contract.id)], reads=[*needs.reads, (Heartbeat, _OPERATOR)]
        )

    def apply(self, uow: UnitOfWork) -> None:
        contract, handover = uow.get(Contract, self.contract.id), uow.find(Handover, self.contract.id)
        if handover and handover.phase != HandoverPhase.FAILED:
            return
        lifecycle.require_active(uow, contract)
        self._require_cluster(uow)
        if not self.is_deployable:
            raise NotSupported(
                f"The service {contract.line.flavor} has no ServiceBlueprint to be deployed from."
            )

        # From here on the cluster may have objects of the buyer's, so the contract's end awaits the teardown.
        contract.handed_over = True
        before = handover.event_state() if handover else None
        if handover:
            handover.phase, handover.message = HandoverPhase.PROVISIONING, queries.WAITING_FOR_OPERATOR
            handover.due_at, handover.updated_at, handover.attempts = uow.now, uow.now, 0
        else:
            handover = Handover(
                id=contract.id,
                owner_id=contract.owner_id,
                owner=contract.owner,
                message=queries.WAITING_FOR_OPERATOR,
                due_at=uow.now,
                created_at=uow.now,
                updated_at=uow.now,
            )
            uow.add(handover)
        detail = f"{contract.resources}, as {handover.namespace}"
        record_event(uow, self.buyer, handover, "requested", detail, before=before)

    def _require_cluster(self, uow: UnitOfWork) -> None:
        node_id = self.ctx.node_id
        if not self.ctx.settings.handover:
            raise NotSupported(f"{node_id} does not offer a handover. Ask its admin how to use the contract.")
        heartbeat = uow.find(Heartbeat, _OPERATOR)
        if heartbeat is None or uow.now - heartbeat.at > HEARTBEAT_TIMEOUT:
            state = (
                f"has been silent since {times.format_time(heartbeat.at)}" if heartbeat else "has never run"
            )
            raise NotSupported(
                f"{node_id} has no cluster to hand over: its operator {state}. "
                "Retry once `broker operator` runs there."
            )


async def close(ctx: Context, who: Principal, contract_id: str, message: str) -> Handover:
    """Give an ended contract's capacity back. The caller guarantees that the buyer's objects are gone."""
    handover = await queries.get(ctx, contract_id)
    return await ledger.commit(
        ctx, CloseHandover(who, await contracts.get(ctx, SYSTEM, handover.id), message)
    )


@dataclass
class CloseHandover(Command[Handover]):
    who: Principal
    contract: Contract
    message: str

    def needs(self) -> Needs:
        return self.contract.needs()._replace(locks=[(Handover, self.contract.id)])

    def apply(self, uow: UnitOfWork) -> Handover:
        contract, handover = uow.get(Contract, self.contract.id), uow.get(Handover, self.contract.id)
        if contract.is_active:
            raise Conflict(f"The contract {contract.id} is still Active. End it first.")
        if handover.ended_at:
            return handover
        lifecycle.close(uow, self.who, contract)

        before = handover.event_state()
        handover.clear_access()
        handover.phase, handover.message, handover.applied = HandoverPhase.RELEASED, self.message, {}
        handover.cause = handover.due_at = handover.leased_until = None
        handover.updated_at = handover.ended_at = uow.now
        record_event(uow, self.who, handover, "released", self.message, before=before)
        return handover


async def record_heartbeat(ctx: Context) -> None:
    """Let the API's processes, which have no cluster access, know that an operator is running."""

    async def work(tx: Transaction) -> None:
        heartbeat = await tx.lock(Heartbeat, _OPERATOR) or tx.add(Heartbeat(id=_OPERATOR, at=tx.now))
        heartbeat.at = tx.now

    await ctx.db.transact(work)

"""The seller's side, as far as it needs no cluster: taking a buyer's request, and saying how it stands."""

import json
from dataclasses import replace
from datetime import datetime, timedelta

from sqlalchemy import select

from broker import ledger
from broker.allocation.model import Handover, HandoverPhase, record_event
from broker.allocation.seller import blueprints
from broker.base import times
from broker.base.errors import Conflict, NotFound, NotSupported
from broker.base.names import quoted
from broker.contracts import lifecycle
from broker.contracts.model import Contract, Side
from broker.db import Now, Record, UnitOfWork, paging
from broker.db.paging import Page, PageRequest
from broker.domain.principal import Principal
from broker.ledger import Needs
from broker.peers import wire
from broker.runtime.context import Context

HEARTBEAT_SECONDS = 10
SILENCE = timedelta(seconds=6 * HEARTBEAT_SECONDS)
"""After this long without a heartbeat, the broker counts as having no cluster."""
_OPERATOR = "operator"
_WAITING = "Waiting for the seller's operator"


class Heartbeat(Record, table="heartbeats"):
    id: str
    at: datetime


async def beat(ctx: Context) -> None:
    """Tell the API's processes, which have no cluster access, that an operator is there to do the work."""

    async def work(uow: UnitOfWork) -> None:
        await uow.load(Heartbeat, [_OPERATOR])
        uow.put(Heartbeat(id=_OPERATOR, at=uow.now))

    await ctx.db.transact(work)


async def request(ctx: Context, buyer: Principal, contract_id: str) -> wire.Handover:
    """Have the operator hand a contract over. Repeating it is harmless, and restarts one that failed."""
    contract = await _sold_to(ctx, buyer, contract_id)
    has_templates = not contract.offer.service or await blueprints.behind(ctx, contract)

    def decide(uow: UnitOfWork) -> None:
        current, before = uow.get(Contract, contract.id), uow.find(Handover, contract.id)
        if before and before.phase != HandoverPhase.FAILED:
            return
        lifecycle.require_active(uow, current)
        _require_cluster(ctx, uow)
        if not has_templates:
            raise NotSupported(f"The service {contract.flavor} has no ServiceBlueprint to be deployed from.")
        lifecycle.hand_over(uow, current)
        handover = before or Handover(
            id=contract.id,
            owner=contract.owner,
            message=_WAITING,
            applied={},
            due_at=uow.now,
            created_at=uow.now,
            updated_at=uow.now,
        )
        record_event(uow, buyer, handover, "requested", f"{contract.resources}, as {handover.namespace}")
        phase = HandoverPhase.PROVISIONING
        uow.put(replace(handover, phase=phase, message=_WAITING, due_at=uow.now, updated_at=uow.now))

    needs = _needs(contract)
    await ledger.commit(ctx, decide, needs._replace(reads=[*needs.reads, (Heartbeat, _OPERATOR)]))
    return await look_up(ctx, buyer, contract.id)


async def look_up(ctx: Context, buyer: Principal, contract_id: str) -> wire.Handover:
    """How it stands, with its credentials if it is Ready."""
    contract = await _sold_to(ctx, buyer, contract_id)
    if not contract.is_active:  # the operator may not have noticed yet
        phase = HandoverPhase.RELEASED if contract.ended_at else HandoverPhase.ENDING
        return wire.Handover(phase=phase.value, message=f"The contract was {contract.end_reason}")
    handover, (now,) = await get(ctx, contract.id), await ctx.db.scalars(select(Now()))
    if handover.phase != HandoverPhase.READY:
        return wire.Handover(phase=handover.phase.value, message=handover.message)
    left = (handover.token_expires_at or now) - now
    if left <= timedelta():
        return wire.Handover(phase="Provisioning", message=f"{_WAITING} to renew the token")
    return wire.Handover(
        phase="Ready",
        message=handover.message,
        kubeconfig=ctx.vault.open(handover.sealed_kubeconfig or ""),
        seconds_left=left.total_seconds(),
        endpoints=handover.endpoints,
        credentials=json.loads(ctx.vault.open(handover.sealed_credentials or "")),
        workload=handover.workload,
    )


async def close(ctx: Context, who: Principal, contract_id: str, why: str) -> Handover:
    """Give the capacity back. The caller vouches that nothing of the buyer's is left in the cluster."""
    contract = await contract_of(ctx, (await get(ctx, contract_id)).id)

    def decide(uow: UnitOfWork) -> Handover:
        current, handover = uow.get(Contract, contract.id), uow.get(Handover, contract.id)
        if current.is_active:
            raise Conflict(f"The contract {contract.id} is still Active. End it first.")
        if handover.ended_at:
            return handover
        lifecycle.close(uow, who, current)
        record_event(uow, who, handover, "released", why)
        over = replace(withdrawn(handover), phase=HandoverPhase.RELEASED, message=why, cause=None, applied={})
        return uow.put(replace(over, due_at=None, busy_until=None, updated_at=uow.now, ended_at=uow.now))

    return await ledger.commit(ctx, decide, _needs(contract))


def withdrawn(handover: Handover) -> Handover:
    """Without anything that a buyer could use."""
    return replace(
        handover,
        sealed_kubeconfig=None,
        sealed_credentials=None,
        token_expires_at=None,
        token_for=None,
        endpoints=(),
        workload=None,
    )


async def get(ctx: Context, contract_id: str) -> Handover:
    handover = await ctx.db.find(Handover, contract_id)
    if handover is None:
        raise NotFound(f"No handover of the contract {quoted(contract_id)} has been asked for.")
    return handover


async def page(ctx: Context, window: PageRequest, *, phase: HandoverPhase | None = None) -> Page[Handover]:
    return await paging.read(ctx.db, Handover, paging.matching(Handover, phase=phase), window)


async def contract_of(ctx: Context, id: str) -> Contract:
    """The contract of an allocation or a handover. Contracts are kept for ever."""
    (contract,) = await ctx.db.records(Contract, paging.matching(Contract, id=id))
    return contract


async def _sold_to(ctx: Context, buyer: Principal, id: str) -> Contract:
    """Only its owner will do, since the answer holds credentials. An admin is nobody special here."""
    contract = await ctx.db.find(Contract, id)
    if contract is None or contract.owner != buyer.name or contract.side == Side.BOUGHT:
        raise NotFound(f"No contract {quoted(id)} was sold to you.")
    return contract


def _require_cluster(ctx: Context, uow: UnitOfWork) -> None:
    if not ctx.settings.handover:
        raise NotSupported(f"{ctx.node_id} does not offer a handover. Ask its admin how to use the contract.")
    heartbeat = uow.find(Heartbeat, _OPERATOR)
    if heartbeat is None or uow.now - heartbeat.at > SILENCE:
        state = f"has been silent since {times.format_time(heartbeat.at)}" if heartbeat else "has never run"
        raise NotSupported(
            f"{ctx.node_id} has no cluster to hand over: its operator {state}. "
            "Retry once `broker operator` runs there."
        )


def _needs(contract: Contract) -> Needs:
    return contract.needs._replace(locks=[*contract.needs.locks, (Handover, contract.id)])

"""The buyer's side: asks the seller for the handover, tries its credentials, and keeps them fresh."""

import json
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from functools import partial

from broker.allocation import kubeconfigs, leases
from broker.allocation.buyer import verify_credentials
from broker.allocation.kubeconfigs import Access
from broker.allocation.model import Allocation, AllocationPhase, HandoverPhase, resealed
from broker.allocation.seller import service as handover_service
from broker.base.errors import (
    BrokerError,
    Conflict,
    InvalidRequest,
    NotSupported,
    Overloaded,
    PeerUnreachable,
)
from broker.base.names import peer_of, printable
from broker.contracts.model import Contract, ContractPhase, Side
from broker.db import UnitOfWork
from broker.domain.principal import Principal, Role
from broker.peers import client, wire
from broker.peers import service as peer_service
from broker.peers.client import Refused
from broker.peers.transport import PeerFailure
from broker.runtime.context import Context

AT_ONCE = 64
_DUE = leases.due(Allocation, Allocation.c.contract, over=Contract.c.phase != ContractPhase.ACTIVE)

Outcome = Callable[[UnitOfWork, Allocation], Allocation]


async def sweep(ctx: Context) -> None:
    seconds = 2 * ctx.settings.peer_timeout_seconds  # one call to the seller, and one to its cluster
    await leases.start(ctx, Allocation, _DUE, partial(_tend, ctx), seconds=seconds, at_once=AT_ONCE)


async def _tend(ctx: Context, seen: Allocation) -> None:
    contract = await handover_service.contract_of(ctx, seen.contract)
    outcome = partial(_released, why=f"The contract is over: it was {contract.end_reason}")
    try:
        decide = await _fetch(ctx, seen, contract) if contract.is_active else outcome
    except Overloaded:
        raise
    except verify_credentials.Denied as denial:
        decide = partial(_locked_out, ctx, why=denial.detail, reason=denial.code)
    except PeerUnreachable as trouble:
        decide = partial(_held_up, ctx, why=trouble.detail, reason=trouble.code)
    except BrokerError as refusal:
        decide = partial(_failed, why=refusal.detail, reason=refusal.code)

    def record(uow: UnitOfWork, before: Allocation) -> Allocation:
        after = decide(uow, before)
        return leases.noted(uow, before, after, contract, _pause(ctx, uow, after))

    await leases.finish(ctx, seen, record)


async def _fetch(ctx: Context, seen: Allocation, contract: Contract) -> Outcome:
    handover, nearby = await _ask(ctx, contract, start=not seen.accepted)
    phase, says = HandoverPhase(handover.phase), printable(handover.message)
    if phase == HandoverPhase.FAILED:
        raise Conflict(f"The seller could not hand it over: {says}")
    if phase in (HandoverPhase.ENDING, HandoverPhase.RELEASED):
        return partial(_released, why="The seller has ended the contract")
    if phase == HandoverPhase.PROVISIONING:
        return lambda uow, current: _held_up(ctx, uow, replace(_emptied(current), accepted=True), why=says)
    try:
        access = kubeconfigs.read(handover.kubeconfig)
    except InvalidRequest as fault:
        raise InvalidRequest(f"The seller's kubeconfig is refused: {fault.detail[:500]}.") from None
    await verify_credentials.use(access, nearby=nearby, seconds=ctx.settings.peer_timeout_seconds)
    return partial(_active, ctx, handover=handover, access=access)


async def _ask(ctx: Context, contract: Contract, *, start: bool) -> tuple[wire.Handover, bool]:
    """How the handover stands at the seller, and whether that seller is on this machine."""
    if contract.side == Side.LOCAL:
        ask = handover_service.request if start else handover_service.look_up
        return await ask(ctx, Principal(contract.owner, Role.USER), contract.id), True
    peer = await peer_service.get(ctx, peer_of(contract.candidate))
    if not peer.extended:
        raise NotSupported(f"{peer.id} is a FLUIDOS node, which hands over only through Liqo.")
    try:
        handover = await client.handover(ctx, peer, contract.seller_contract or "", start=start)
    except Refused as refused:
        raise refused.error from None
    except PeerFailure as failure:
        raise PeerUnreachable(f"No usable answer from the seller {peer.id}: {failure.detail}.") from None
    return handover, peer_service.is_loopback(peer.url)


def _active(
    ctx: Context, uow: UnitOfWork, current: Allocation, *, handover: wire.Handover, access: Access
) -> Allocation:
    sealed = resealed(ctx.vault, current.sealed_kubeconfig, kubeconfigs.write(access))
    is_new = sealed != current.sealed_kubeconfig
    credentials = json.dumps(handover.credentials, sort_keys=True)
    return replace(
        current,
        phase=AllocationPhase.ACTIVE,
        message=f"The namespace {access.namespace} at {access.server} is yours to use",
        reason=None,
        accepted=True,
        trying_since=None,
        server=access.server,
        namespace=access.namespace,
        sealed_kubeconfig=sealed,
        token_expires_at=uow.now + timedelta(seconds=handover.seconds_left)
        if is_new
        else current.token_expires_at,
        endpoints=tuple(map(printable, handover.endpoints)),
        sealed_credentials=resealed(ctx.vault, current.sealed_credentials, credentials),
        workload=handover.workload
        and wire.Workload(ready=handover.workload.ready, message=printable(handover.workload.message)[:2000]),
    )


def _held_up(
    ctx: Context, uow: UnitOfWork, current: Allocation, *, why: str, reason: str | None = None
) -> Allocation:
    """An outage of the seller's broker leaves a token that works alone, until it runs out."""
    patience = ctx.settings.handover_timeout_seconds
    if current.trying_since and uow.now - current.trying_since > timedelta(seconds=patience):
        why = f"Not handed over within {patience:g} s. {why}"
        return _failed(uow, current, why=why, reason=reason or Conflict.code)
    if not (current.token_expires_at and current.token_expires_at > uow.now):
        current = replace(_emptied(current), phase=AllocationPhase.PROVISIONING)
    return replace(current, message=why, reason=reason)


def _locked_out(ctx: Context, uow: UnitOfWork, current: Allocation, *, why: str, reason: str) -> Allocation:
    return _held_up(ctx, uow, _emptied(current), why=why, reason=reason)


def _failed(uow: UnitOfWork, current: Allocation, *, why: str, reason: str) -> Allocation:
    phase = AllocationPhase.FAILED
    return replace(_emptied(current), phase=phase, message=why, reason=reason, ended_at=uow.now)


def _released(uow: UnitOfWork, current: Allocation, *, why: str) -> Allocation:
    phase = AllocationPhase.RELEASED
    return replace(_emptied(current), phase=phase, message=why, reason=None, ended_at=uow.now)


def _emptied(current: Allocation) -> Allocation:
    return replace(
        current,
        sealed_kubeconfig=None,
        sealed_credentials=None,
        token_expires_at=None,
        endpoints=(),
        workload=None,
    )


def _pause(ctx: Context, uow: UnitOfWork, allocation: Allocation) -> float | None:
    if allocation.ended_at:
        return None
    is_starting = allocation.workload and not allocation.workload.ready
    is_settled = allocation.phase == AllocationPhase.ACTIVE and not is_starting and not allocation.reason
    return leases.pause(ctx.settings, uow, allocation, settled=is_settled)

"""The buyer's side: asks the seller for the handover, tries its credentials, and keeps them fresh."""

import json
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from functools import partial

from broker.allocation import handovers, kubeconfigs, trial, turns
from broker.allocation.kubeconfigs import Access
from broker.allocation.model import Allocation, AllocationPhase, HandoverPhase, resealed
from broker.auth import Principal, Role
from broker.context import Context
from broker.contracts.model import Contract, ContractPhase, Side
from broker.db import Book
from broker.errors import BrokerError, Conflict, InvalidRequest, NotSupported, Overloaded, PeerUnreachable
from broker.names import peer_of, printable
from broker.peers import client, registry, wire
from broker.peers.client import Refused
from broker.peers.transport import PeerFailure

AT_ONCE = 64
_DUE = turns.due(Allocation, Allocation.c.contract, over=Contract.c.phase != ContractPhase.ACTIVE)

Outcome = Callable[[Book, Allocation], Allocation]


async def sweep(ctx: Context) -> None:
    seconds = 2 * ctx.settings.peer_timeout_seconds  # one call to the seller, and one to its cluster
    await turns.start(ctx, Allocation, _DUE, partial(_tend, ctx), seconds=seconds, at_once=AT_ONCE)


async def _tend(ctx: Context, seen: Allocation) -> None:
    contract = await handovers.contract_of(ctx, seen.contract)
    outcome = partial(_released, why=f"The contract is over: it was {contract.end_reason}")
    try:
        decide = await _fetch(ctx, seen, contract) if contract.is_active else outcome
    except Overloaded:
        raise
    except trial.Denied as denial:
        decide = partial(_locked_out, ctx, why=denial.detail, reason=denial.code)
    except PeerUnreachable as trouble:
        decide = partial(_held_up, ctx, why=trouble.detail, reason=trouble.code)
    except BrokerError as refusal:
        decide = partial(_failed, why=refusal.detail, reason=refusal.code)

    def record(book: Book, before: Allocation) -> Allocation:
        after = decide(book, before)
        return turns.noted(book, before, after, contract, _pause(ctx, book, after))

    await turns.finish(ctx, seen, record)


async def _fetch(ctx: Context, seen: Allocation, contract: Contract) -> Outcome:
    handover, nearby = await _ask(ctx, contract, start=not seen.accepted)
    phase, says = HandoverPhase(handover.phase), printable(handover.message)
    if phase == HandoverPhase.FAILED:
        raise Conflict(f"The seller could not hand it over: {says}")
    if phase in (HandoverPhase.ENDING, HandoverPhase.RELEASED):
        return partial(_released, why="The seller has ended the contract")
    if phase == HandoverPhase.PROVISIONING:
        return lambda book, current: _held_up(ctx, book, replace(_emptied(current), accepted=True), why=says)
    try:
        access = kubeconfigs.read(handover.kubeconfig)
    except InvalidRequest as fault:
        raise InvalidRequest(f"The seller's kubeconfig is refused: {fault.detail[:500]}.") from None
    await trial.use(access, nearby=nearby, seconds=ctx.settings.peer_timeout_seconds)
    return partial(_active, ctx, handover=handover, access=access)


async def _ask(ctx: Context, contract: Contract, *, start: bool) -> tuple[wire.Handover, bool]:
    """How the handover stands at the seller, and whether that seller is on this machine."""
    if contract.side == Side.LOCAL:
        ask = handovers.request if start else handovers.look_up
        return await ask(ctx, Principal(contract.owner, Role.USER), contract.id), True
    peer = await registry.get(ctx, peer_of(contract.candidate))
    if not peer.extended:
        raise NotSupported(f"{peer.id} is a FLUIDOS node, which hands over only through Liqo.")
    try:
        handover = await client.handover(ctx, peer, contract.seller_contract or "", start=start)
    except Refused as refused:
        raise refused.error from None
    except PeerFailure as failure:
        raise PeerUnreachable(f"No usable answer from the seller {peer.id}: {failure.detail}.") from None
    return handover, registry.is_loopback(peer.url)


def _active(
    ctx: Context, book: Book, current: Allocation, *, handover: wire.Handover, access: Access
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
        token_expires_at=book.now + timedelta(seconds=handover.seconds_left)
        if is_new
        else current.token_expires_at,
        endpoints=tuple(map(printable, handover.endpoints)),
        sealed_credentials=resealed(ctx.vault, current.sealed_credentials, credentials),
        workload=handover.workload
        and wire.Workload(ready=handover.workload.ready, message=printable(handover.workload.message)[:2000]),
    )


def _held_up(
    ctx: Context, book: Book, current: Allocation, *, why: str, reason: str | None = None
) -> Allocation:
    """An outage of the seller's broker leaves a token that works alone, until it runs out."""
    patience = ctx.settings.handover_timeout_seconds
    if current.trying_since and book.now - current.trying_since > timedelta(seconds=patience):
        why = f"Not handed over within {patience:g} s. {why}"
        return _failed(book, current, why=why, reason=reason or Conflict.code)
    if not (current.token_expires_at and current.token_expires_at > book.now):
        current = replace(_emptied(current), phase=AllocationPhase.PROVISIONING)
    return replace(current, message=why, reason=reason)


def _locked_out(ctx: Context, book: Book, current: Allocation, *, why: str, reason: str) -> Allocation:
    return _held_up(ctx, book, _emptied(current), why=why, reason=reason)


def _failed(book: Book, current: Allocation, *, why: str, reason: str) -> Allocation:
    phase = AllocationPhase.FAILED
    return replace(_emptied(current), phase=phase, message=why, reason=reason, ended_at=book.now)


def _released(book: Book, current: Allocation, *, why: str) -> Allocation:
    phase = AllocationPhase.RELEASED
    return replace(_emptied(current), phase=phase, message=why, reason=None, ended_at=book.now)


def _emptied(current: Allocation) -> Allocation:
    return replace(
        current,
        sealed_kubeconfig=None,
        sealed_credentials=None,
        token_expires_at=None,
        endpoints=(),
        workload=None,
    )


def _pause(ctx: Context, book: Book, allocation: Allocation) -> float | None:
    if allocation.ended_at:
        return None
    is_starting = allocation.workload and not allocation.workload.ready
    is_settled = allocation.phase == AllocationPhase.ACTIVE and not is_starting and not allocation.reason
    return turns.pause(ctx.settings, book, allocation, settled=is_settled)

"""Reconciles each handover through a driver: provisions it, keeps it as provisioned, and tears it down."""

import asyncio
import json
from dataclasses import dataclass, replace
from datetime import datetime

from broker.allocation import changes, leases
from broker.allocation.leases import Lease
from broker.allocation.model import Handover, HandoverPhase, encrypt_if_changed
from broker.allocation.seller import service
from broker.allocation.seller.driver import (
    HandoverDriver,
    Observation,
    PermanentError,
    Provisioned,
    Removed,
    Target,
    TemporaryError,
    Waiting,
)
from broker.contracts.model import Contract, ContractPhase
from broker.db import Transaction
from broker.domain.principal import SYSTEM
from broker.runtime.background import PeriodicJob
from broker.runtime.context import Context

RECONCILE_SECONDS = 25

_DUE = leases.select_due(
    Handover,
    Handover.id,
    has_ended=(Contract.phase != ContractPhase.ACTIVE) & (Handover.phase != HandoverPhase.ENDING),
)


@dataclass
class Ready:
    provisioned: Provisioned
    observation: Observation | None
    """None if an update failed, in which case the last observation is kept."""


Result = Ready | Waiting | TemporaryError | PermanentError | None


async def _heartbeat(ctx: Context, _: str) -> None:
    await service.record_heartbeat(ctx)


HEARTBEAT = PeriodicJob("operator-heartbeat", _heartbeat, interval=service.HEARTBEAT_SECONDS)


def reconcile_handovers(driver: HandoverDriver) -> PeriodicJob:
    return PeriodicJob(
        "reconcile-handovers", lambda ctx, id: reconcile(ctx, driver, id), due=_DUE, concurrency=8
    )


async def reconcile(ctx: Context, driver: HandoverDriver, id: str) -> None:
    async with leases.acquire(ctx, Handover, id, due=_DUE, seconds=RECONCILE_SECONDS) as lease:
        if lease is None:
            return
        target = Target(lease.row, lease.contract, lease.taken_at, applied=dict(lease.row.applied))
        result: Result | Removed
        try:
            async with asyncio.timeout_at(lease.deadline):
                result = await _call_driver(ctx, driver, target)
        except TimeoutError:
            result = TemporaryError(f"No answer within {RECONCILE_SECONDS} s")
        except (TemporaryError, PermanentError) as error:
            result = error
        if isinstance(result, Removed):
            await service.close(ctx, SYSTEM, id, result.message)
        else:
            await _record(ctx, lease, target, result)


async def _call_driver(ctx: Context, driver: HandoverDriver, target: Target) -> Result | Removed:
    if not target.contract.is_active:
        return await driver.tear_down(ctx, target)
    if target.handover.phase == HandoverPhase.FAILED:
        return None  # it was only due for an end warning, and stays Failed until the buyer retries
    provisioned = await driver.provision(ctx, target)
    if isinstance(provisioned, Waiting):
        return provisioned
    return Ready(provisioned, None if provisioned.update_error else await driver.observe(ctx, target))


async def _record(ctx: Context, lease: Lease[Handover], target: Target, result: Result) -> None:
    async def work(tx: Transaction) -> None:
        handover = await lease.release(tx)
        if handover is None:
            return
        before = replace(handover)
        _apply(ctx, handover, result, tx.now)
        handover.applied = target.applied
        if not lease.contract.is_active:
            handover.clear_access()
            handover.phase = HandoverPhase.ENDING
        if target.reapplied:
            detail = ", ".join(target.reapplied)
            changes.record_event(tx, SYSTEM, handover, "reapplied", detail, before=before.event_state())
        changes.record_changes(tx, before, handover, lease.contract)
        if handover.phase == HandoverPhase.FAILED:
            handover.due_at = None
        else:
            changes.schedule_check(tx, ctx.settings, handover, waiting=handover.phase != HandoverPhase.READY)

    await ctx.db.transact(work)


def _apply(ctx: Context, handover: Handover, result: Result, now: datetime) -> None:
    match result:
        case Ready(provisioned, observation):
            handover.cause = provisioned.update_error
            if token := provisioned.token:
                handover.sealed_kubeconfig = ctx.cipher.encrypt(token.kubeconfig)
                handover.token_for, handover.refresh_at = token.issued_for, token.refresh_at
                handover.token_expires_at = now + token.lifetime
            if observation:
                credentials = json.dumps(observation.credentials, sort_keys=True)
                handover.phase, handover.message = HandoverPhase.READY, observation.message
                handover.endpoints, handover.workload = observation.endpoints, observation.workload
                handover.sealed_credentials = encrypt_if_changed(
                    ctx.cipher, handover.sealed_credentials, credentials
                )
        case Waiting(message, cause):
            handover.clear_access()
            handover.phase, handover.message, handover.cause = HandoverPhase.PROVISIONING, message, cause
        case TemporaryError():
            handover.message = "The seller's operator cannot reach its cluster"
            handover.cause = str(result)
        case PermanentError() if handover.phase == HandoverPhase.READY:
            # The buyer keeps what it is using. The admin sees the cause, and the next check tries again.
            handover.cause = result.cause or result.message
        case PermanentError():
            handover.clear_access()
            handover.phase = HandoverPhase.FAILED
            handover.message, handover.cause = result.message[:2000], result.cause

"""The seller's work in its cluster: builds each sold namespace, keeps it as built, and tears it down."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

from broker.allocation import kubeconfigs, leases
from broker.allocation.kubeconfigs import Access
from broker.allocation.model import Handover, HandoverPhase, record_event, resealed
from broker.allocation.namespace import templates, tenancy, workloads
from broker.allocation.namespace.applier import Rejected, Upkeep
from broker.allocation.seller import blueprints
from broker.allocation.seller import service as handover_service
from broker.base.errors import InvalidRequest, SetupError
from broker.base.names import digest
from broker.config.settings import MIN_TOKEN_SECONDS, Settings
from broker.contracts.model import Contract, ContractPhase
from broker.db import UnitOfWork
from broker.domain.principal import SYSTEM
from broker.kube.cluster import Cluster, ClusterError, Object, Resource
from broker.runtime.background import PeriodicJob
from broker.runtime.context import Context

AT_ONCE = 8
TURN_SECONDS = 25
STOP_SECONDS = 30
"""How long a pod gets to stop. Its own grace period could keep it running for years after the end."""

_POD = Resource("v1", "Pod", "pods")
_DUE = leases.due(
    Handover,
    Handover.c.id,
    over=(Contract.c.phase != ContractPhase.ACTIVE) & (Handover.c.phase != HandoverPhase.ENDING),
)

Outcome = Callable[[UnitOfWork, Handover], Handover]


def periodic_jobs(cluster: Cluster) -> list[PeriodicJob]:
    async def sweep(ctx: Context) -> None:
        work = partial(_tend, ctx, cluster)
        await leases.start(ctx, Handover, _DUE, work, seconds=TURN_SECONDS, at_once=AT_ONCE)

    return [PeriodicJob(handover_service.beat, every=handover_service.HEARTBEAT_SECONDS), PeriodicJob(sweep)]


async def _tend(ctx: Context, cluster: Cluster, seen: Handover) -> None:
    contract = await handover_service.contract_of(ctx, seen.id)
    upkeep = Upkeep(cluster, ctx.vault, seen.namespace, seen.applied)
    outcome: Outcome | None
    try:
        async with asyncio.timeout(TURN_SECONDS):
            if not contract.is_active:
                outcome = await _tear_down(cluster, seen.namespace)
            elif seen.phase == HandoverPhase.FAILED:
                outcome = _as_it_is
            else:
                outcome = await _build(ctx, cluster, upkeep, seen, contract)
    except Rejected as error:
        outcome = partial(_failed, f"The seller's cluster refuses {error.what}.", str(error))
    except InvalidRequest as fault:
        outcome = partial(_failed, _misfit(fault), None)
    except SetupError as fault:
        outcome = partial(_failed, "The seller's cluster is not set up for a handover.", str(fault))
    except (ClusterError, TimeoutError) as error:
        outcome = partial(_delayed, str(error) or f"No answer within {TURN_SECONDS} s")
    if outcome is None:
        await handover_service.close(ctx, SYSTEM, seen.id, f"The namespace {seen.namespace} is gone")
        return

    def record(uow: UnitOfWork, before: Handover) -> Handover:
        after = replace(outcome(uow, before), applied=upkeep.marks)
        if not contract.is_active:
            after = replace(handover_service.withdrawn(after), phase=HandoverPhase.ENDING)
        if upkeep.written:
            record_event(uow, SYSTEM, after, "reapplied", ", ".join(upkeep.written))
        return leases.noted(uow, before, after, contract, _pause(ctx.settings, uow, after))

    await leases.finish(ctx, seen, record)


async def _build(
    ctx: Context, cluster: Cluster, upkeep: Upkeep, seen: Handover, contract: Contract
) -> Outcome:
    """Fences first, then workloads, and access last: nobody is let in before every limit holds."""
    name, values = seen.namespace, blueprints.values(ctx, contract)
    is_new = seen.phase != HandoverPhase.READY
    # An edit of the blueprint that cannot be rendered or applied must not cost its buyers their access.
    service, misfit = None, None
    try:
        service = templates.render(await blueprints.behind(ctx, contract) or [], values)
    except InvalidRequest as fault:
        if is_new:
            raise
        misfit = _misfit(fault)
    if not await cluster.get(tenancy.ROLE, tenancy.role(contract)):
        raise SetupError(f"The ClusterRole {tenancy.role(contract)} is missing. Apply the operator's RBAC.")

    (namespace,) = await upkeep.ensure([tenancy.namespace(ctx.settings, contract, name)])
    if namespace["metadata"].get("deletionTimestamp"):
        return partial(_building, f"Someone deleted the namespace {name}. It is made again once it is gone")
    fences = await upkeep.ensure(tenancy.isolation_manifests(contract, service))
    if is_new and not (
        all(map(_is_in_force, fences)) and await cluster.get(tenancy.ACCOUNT, "default", name)
    ):
        return partial(_building, "Waiting for the seller's cluster to put the quota in force")
    account, _ = await upkeep.ensure(tenancy.access(contract, name))
    await upkeep.ensure(tenancy.notices(contract, name))
    with_token = await _token(ctx, cluster, seen, contract, account)
    if service is None:
        return lambda uow, current: replace(with_token(uow, current), cause=misfit)
    try:
        live = await upkeep.ensure(service)
    except ClusterError as error:
        if is_new:
            raise
        cause = str(error)
        return lambda uow, current: replace(with_token(uow, current), cause=cause)
    await upkeep.prune()

    credentials = json.dumps(workloads.credentials(live, values), sort_keys=True)
    return lambda uow, current: replace(
        with_token(uow, current),
        phase=HandoverPhase.READY,
        message=f"The namespace {name} is ready",
        cause=None,
        endpoints=workloads.endpoints(live),
        sealed_credentials=resealed(ctx.vault, current.sealed_credentials, credentials),
        workload=workloads.readiness(live) if contract.offer.service else None,
    )


def _misfit(fault: InvalidRequest) -> str:
    return f"The configuration does not fit the service: {fault.detail}."


def _is_in_force(fence: Object) -> bool:
    """Admission goes by a quota's status, so one that its controller has not seen yet limits nothing."""
    is_quota = fence["kind"] == tenancy.QUOTA.kind
    return not is_quota or bool(fence.get("status", {}).get("hard") == fence["spec"]["hard"])


async def _token(
    ctx: Context, cluster: Cluster, seen: Handover, contract: Contract, account: Object
) -> Outcome:
    """A new token at half the old one's life, or at once if the old one can no longer work."""
    server, authority = _address(ctx.settings, cluster)
    purpose, now = digest(account["metadata"]["uid"], server, authority or ""), datetime.now(UTC)
    if seen.token_for == purpose and seen.refresh_at and seen.refresh_at > now:
        return _as_it_is
    # Should the operator be down at the contract's end, the token runs out soon after by itself.
    left = (contract.expires_at - now).total_seconds() if contract.expires_at else ctx.settings.token_seconds
    request = {
        "spec": {"expirationSeconds": int(min(max(left, MIN_TOKEN_SECONDS), ctx.settings.token_seconds))}
    }
    granted = await cluster.create(tenancy.ACCOUNT, request, seen.namespace, tenancy.TENANT, "token")
    life = timedelta(seconds=granted["spec"]["expirationSeconds"])
    text = kubeconfigs.write(Access(server, authority, seen.namespace, granted["status"]["token"]))
    return lambda uow, current: replace(
        current,
        sealed_kubeconfig=ctx.vault.seal(text),
        token_for=purpose,
        token_expires_at=uow.now + life,
        refresh_at=now + life / 2,
    )


def _address(settings: Settings, cluster: Cluster) -> tuple[str, str | None]:
    """Where buyers reach the API server, and the certificates that they are to trust there."""
    file = settings.cluster_ca_file
    try:
        authority = file.read_text() if file else cluster.certificate_authority()
    except (OSError, ValueError) as error:
        raise SetupError(f"Cannot read the cluster's CA certificate: {error}") from None
    return settings.cluster_url or cluster.server, kubeconfigs.certificates_in(authority)


async def _tear_down(cluster: Cluster, name: str) -> Outcome | None:
    """None once nothing is left. A namespace takes a while to go, so access is ended first."""
    namespace = await cluster.get(tenancy.NAMESPACE, name)
    if namespace is None:
        return None
    if not namespace["metadata"].get("deletionTimestamp"):
        await cluster.delete(tenancy.BINDING, tenancy.TENANT, name)
        await cluster.delete(tenancy.ACCOUNT, tenancy.TENANT, name)
        await cluster.delete(tenancy.NAMESPACE, name)
    pods = await cluster.call("DELETE", _POD.path(name), {"gracePeriodSeconds": STOP_SECONDS})
    conditions = namespace.get("status", {}).get("conditions", [])
    obstacles = [condition["message"] for condition in conditions if condition["status"] == "True"]
    # The namespace's conditions stay silent for as long as it has pods.
    cause = "; ".join([*map(_lingering, pods.get("items") or ()), *obstacles])
    message = f"Access has ended. Waiting for the namespace {name} to go"
    return lambda _, current: replace(current, message=message, cause=cause[:2000] or None)


def _lingering(pod: Object) -> str:
    finalizers = ", ".join(pod["metadata"].get("finalizers", ()))
    return f"The pod {pod['metadata']['name']} is {f'held by {finalizers}' if finalizers else 'stopping'}"


def _as_it_is(_: UnitOfWork, current: Handover) -> Handover:
    return current


def _building(why: str, _: UnitOfWork, current: Handover) -> Handover:
    return replace(
        handover_service.withdrawn(current), phase=HandoverPhase.PROVISIONING, message=why, cause=None
    )


def _delayed(cause: str, _: UnitOfWork, current: Handover) -> Handover:
    return replace(current, message="The seller's operator cannot get through to its cluster", cause=cause)


def _failed(why: str, cause: str | None, _: UnitOfWork, current: Handover) -> Handover:
    """What is in use is not taken away. Its admin sees the cause, and the next pass tries again."""
    if current.phase == HandoverPhase.READY:
        return replace(current, cause=cause or why)
    return replace(
        handover_service.withdrawn(current), phase=HandoverPhase.FAILED, message=why[:2000], cause=cause
    )


def _pause(settings: Settings, uow: UnitOfWork, handover: Handover) -> float | None:
    if handover.phase == HandoverPhase.FAILED:
        return None
    is_settled = handover.phase == HandoverPhase.READY and (not handover.workload or handover.workload.ready)
    return leases.pause(settings, uow, handover, settled=is_settled)

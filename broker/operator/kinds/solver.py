"""The Solver controller. It stores the request and reports the result, while `broker.solver` does the
work.
"""

from dataclasses import replace

from broker.base.errors import BrokerError, FeatureDisabled, Overloaded
from broker.candidates import queries as candidate_queries
from broker.config.gates import WAIT_FOR_CAPACITY
from broker.discovery.model import Discovery
from broker.kube.cluster import Object
from broker.operator import orphans, status
from broker.operator.controller import Controller, CustomResource, Operator
from broker.operator.kinds import solver_children
from broker.operator.kinds.solver_types import KIND, SolverSpec
from broker.operator.schemas import PhaseName, timestamp
from broker.operator.status import StatusUpdate
from broker.solver import origins
from broker.solver import queries as solver_queries
from broker.solver import service as solver_service
from broker.solver.model import FINAL, RUNNING, Phase, Solver

_PHASE_NAMES: dict[Phase, PhaseName] = {
    **dict.fromkeys(RUNNING, "Running"),
    Phase.IDLE: "Idle",
    Phase.SOLVED: "Solved",
    Phase.FAILED: "Failed",
    Phase.RELEASED: "Failed",
    Phase.TIMED_OUT: "Timed Out",
    Phase.EXPIRED: "Timed Out",
}
_NOTHING_FITS = ("WaitingForCapacity", "WaitingForMatch", "NothingFits")


async def reconcile(op: Operator, cr: CustomResource) -> StatusUpdate:
    id = _row_id(cr)
    cr.result.subscribe(id)
    if (lost := cr.status_if_row_missing(id)) and await op.ctx.db.find(Solver, id) is None:
        return lost
    try:
        return await _report(op, cr, await _apply_spec(op, cr))
    except Overloaded:
        raise
    except BrokerError as error:
        refusal = StatusUpdate.from_error(error)
        if isinstance(error, FeatureDisabled):
            refusal = replace(refusal, message=WAIT_FOR_CAPACITY.refusal("spec."))
        if row := await op.ctx.db.find(Solver, id):  # an edit was refused, but the solver continues
            return replace(refusal, fields=(await _report(op, cr, row)).fields)
        return refusal


async def _apply_spec(op: Operator, cr: CustomResource) -> Solver:
    id, who, spec = _row_id(cr), await op.principal(cr.namespace), cr.spec(SolverSpec)
    row = await op.ctx.db.find(Solver, id)
    if row is None:
        return await solver_service.solve(op.ctx, who, spec.request(), id=id, origin=cr.name)
    if row.phase in FINAL or spec.change().applied_to(row.terms) == row.terms:
        return row
    # The cache may be stale. Do not undo a newer spec that another operator has already applied.
    newest = await op.cluster.get(KIND.resource, cr.name, cr.namespace)
    is_stale = newest is None or newest["spec"] != cr.body["spec"]
    return row if is_stale else await solver_service.change(op.ctx, who, id, spec.change())


async def _report(op: Operator, cr: CustomResource, row: Solver) -> StatusUpdate:
    cr.result.subscribe(row.discovery)
    found = await op.ctx.db.find(Discovery, row.discovery) if row.discovery else None
    children = await solver_children.mirror(op, cr, row, found)
    phase_name, reason, message = _PHASE_NAMES[row.phase], row.reason, row.message
    if reason in _NOTHING_FITS and not await candidate_queries.could_ever_match(op.ctx, row.terms.selector):
        reason = "NeverFits"
    # A client that waits for Ready reads the Secret or the candidates next, so they must exist first.
    if (
        phase_name == "Solved"
        and children.awaited
        and status.condition(cr.body, "Ready").get("reason") != reason
    ):
        phase_name, reason, message = "Running", "Publishing", f"Waiting for {children.awaited}."
    fields = {
        **_stages(row, found),
        **children.references,
        "id": row.id,
        "state": row.phase,
        "queuedAt": timestamp(row.queued_at) if row.is_searching else None,
        "waitUntil": timestamp(row.wait_until) if row.is_searching else None,
    }
    return StatusUpdate(
        phase_name == "Solved",
        reason,
        " ".join([message, *children.notes]),
        phase_name,
        fields,
        extra_conditions=children.conditions,
    )


def _stages(row: Solver, found: Discovery | None) -> Object:
    """Return the phase of each stage: Solved if it is done, the solver's own if it is current, or else
    Idle.
    """
    is_found = bool(row.reservation or row.phase == Phase.SOLVED or (found and found.candidates))
    is_bought, phase_name = row.contract is not None, _PHASE_NAMES[row.phase]
    find = "Solved" if is_found else phase_name
    buy = "Solved" if is_bought else phase_name if is_found and row.wants_to_buy else "Idle"
    peering = phase_name if is_bought and (row.wants_peering or row.reason == "Peered") else "Idle"
    return {
        **dict.fromkeys(("findCandidate", "discoveryPhase"), find),
        **dict.fromkeys(("reserveAndBuy", "reservationPhase"), buy),
        **dict.fromkeys(("peering", "consumePhase"), peering),
    }


async def finalize(op: Operator, cr: CustomResource) -> None:
    row = await op.ctx.db.find(Solver, _row_id(cr))
    if row and await op.is_uninstalling(KIND):
        await origins.orphan(op.ctx, row, "Its Solver went with the CRD")
    elif row:
        await origins.finalize(op.ctx, await op.principal(cr.namespace), row)


async def clean_up_orphans(op: Operator) -> None:
    async for row, namespace in orphans.orphaned_rows(op, KIND, await solver_queries.with_origin(op.ctx)):
        await origins.orphan(op.ctx, row, f"Its Solver {namespace}/{row.origin} vanished")


def _row_id(cr: CustomResource) -> str:
    """Derive the id from the uid. A Solver is never a mirror, whatever its annotations say."""
    return f"sol-{cr.body['metadata']['uid']}"


CONTROLLER = Controller(KIND, reconcile, finalize, clean_up_orphans, rules=solver_children.RULES)

from datetime import datetime
from typing import Annotated

from fastapi import Query

from api.routing import READERS, USERS, Call, Items, Paging, Router, examples
from broker.solver import service as solver_service
from broker.solver.model import Phase, Solver
from broker.solver.schemas import SolverChange, SolverRequest, SolverTerms

router = Router("/v1/solvers", "Solvers")

_SOLVE = examples(
    slice={"selector": {"cpu": "4", "memory": "8Gi"}, "reserveAndBuy": True, "establishPeering": True},
    look={"selector": {"gpu": 1}, "waitSeconds": 0},
    service={
        "selector": {"type": "Service", "category": "database"},
        "reserveAndBuy": True,
        "configuration": {"username": "shop"},
    },
)


class SolverView(SolverTerms):
    id: str
    owner: str
    phase: Phase
    """Discovering, Waiting, Reserving and Peering move on by themselves."""
    reason: str
    """One word for why it is in this phase."""
    message: str
    """What it has, what it waits for, or why it failed."""
    discovery: str | None = None
    reservation: str | None = None
    contract: str | None = None
    allocation: str | None = None
    queued_at: datetime | None = None
    """Its place in the line, while it seeks."""
    wait_until: datetime | None = None
    """When it gives up, while it seeks."""
    created_at: datetime
    updated_at: datetime

    @classmethod
    def of(cls, solver: Solver) -> "SolverView":
        shown = ["id", "owner", "phase", "reason", "message", "created_at", "updated_at"]
        shown += ["discovery", "reservation", "contract", "allocation"]
        shown += ["queued_at", "wait_until"] if solver.is_seeking else []
        return cls.model_construct(**dict(solver.terms), **{name: getattr(solver, name) for name in shown})


class SolverQuery(Paging):
    phase: Phase | None = None


@router.post("", status_code=202, openapi_extra=USERS)
async def solve(call: Call, request: Annotated[SolverRequest, _SOLVE]) -> SolverView:
    """Discover, buy and take over capacity in the background, as far as the three switches say."""
    return SolverView.of(await solver_service.solve(call.ctx, call.who, request, call.key))


@router.patch("/{id}", openapi_extra=USERS)
async def change_solver(
    call: Call, id: str, request: Annotated[SolverChange, examples(buy={"reserveAndBuy": True})]
) -> SolverView:
    """Turn a switch, or wait longer. It goes on from where it is, and one that gave up tries again."""
    return SolverView.of(await solver_service.change(call.ctx, call.who, id, request))


@router.delete("/{id}", openapi_extra=USERS)
async def delete_solver(call: Call, id: str) -> SolverView:
    """Stop it, and release what it holds. Repeating it is harmless."""
    return SolverView.of(await solver_service.delete(call.ctx, call.who, id))


@router.get("", openapi_extra=READERS)
async def list_solvers(call: Call, query: Annotated[SolverQuery, Query()]) -> Items[SolverView]:
    """Newest first."""
    page = await solver_service.page(call.ctx, call.who, query.window, phase=query.phase)
    return Items[SolverView].of(page, SolverView.of)


@router.get("/{id}", openapi_extra=READERS)
async def get_solver(call: Call, id: str) -> SolverView:
    return SolverView.of(await solver_service.get(call.ctx, call.who, id))

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query

from api.access import ReaderCaller, UserCaller
from api.openapi import examples
from api.paging import Items, Paging
from api.routing import RestRoute
from broker.solver import service as solver_service
from broker.solver.model import Phase, Solver
from broker.solver.schemas import SolverChange, SolverRequest, SolverTerms

router = APIRouter(prefix="/v1/solvers", tags=["Solvers"], route_class=RestRoute)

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


@router.post("", status_code=202)
async def solve(caller: UserCaller, request: Annotated[SolverRequest, _SOLVE]) -> SolverView:
    """Discover, buy and take over capacity in the background, as far as the three switches say."""
    return SolverView.of(await solver_service.solve(caller.ctx, caller.who, request, caller.key))


@router.patch("/{id}")
async def change_solver(
    caller: UserCaller, id: str, request: Annotated[SolverChange, examples(buy={"reserveAndBuy": True})]
) -> SolverView:
    """Turn a switch, or wait longer. It goes on from where it is, and one that gave up tries again."""
    return SolverView.of(await solver_service.change(caller.ctx, caller.who, id, request))


@router.delete("/{id}")
async def delete_solver(caller: UserCaller, id: str) -> SolverView:
    """Stop it, and release what it holds. Repeating it is harmless."""
    return SolverView.of(await solver_service.delete(caller.ctx, caller.who, id))


@router.get("")
async def list_solvers(caller: ReaderCaller, query: Annotated[SolverQuery, Query()]) -> Items[SolverView]:
    """Newest first."""
    page = await solver_service.page(caller.ctx, caller.who, query.page_request, phase=query.phase)
    return Items[SolverView].of(page, SolverView.of)


@router.get("/{id}")
async def get_solver(caller: ReaderCaller, id: str) -> SolverView:
    return SolverView.of(await solver_service.get(caller.ctx, caller.who, id))

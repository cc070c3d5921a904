"""Solvers: requests that discover, buy and allocate capacity in the background."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query

from api.access import ReaderCaller, UserCaller
from api.openapi import examples
from api.paging import Items, Paging
from api.parameters import DeleteData
from api.routing import RestRoute
from broker.solver import queries as solver_queries
from broker.solver import service as solver_service
from broker.solver.model import Phase, Solver
from broker.solver.schemas import SolverChange, SolverRequest, SolverSettings

router = APIRouter(prefix="/v1/solvers", tags=["Solvers"], route_class=RestRoute)

_EXAMPLES = examples(
    slice={"selector": {"cpu": "4", "memory": "8Gi"}, "reserveAndBuy": True, "establishPeering": True},
    look={"selector": {"gpu": 1}, "waitSeconds": 0},
    service={
        "selector": {"type": "Service", "category": "database"},
        "reserveAndBuy": True,
        "configuration": {"username": "shop"},
    },
)


class SolverView(SolverSettings):
    id: str
    """id identifies the solver."""
    owner: str
    """owner is the name of the user or namespace that created the solver."""
    phase: Phase
    """phase is the solver's current state.

    Discovering, Waiting, Reserving and Peering advance automatically.
    """
    reason: str
    """reason is a one-word cause of the phase."""
    message: str
    """message says what the solver has obtained, what it is waiting for, or why it failed."""
    discovery: str | None = None
    """discovery is the id of the solver's discovery."""
    reservation: str | None = None
    """reservation is the id of the solver's reservation."""
    contract: str | None = None
    """contract is the id of the contract that the solver bought."""
    allocation: str | None = None
    """allocation is the id of the contract's allocation."""
    queued_at: datetime | None = None
    """queuedAt is when the solver joined the queue, which sets its position.

    It is present while it searches.
    """
    wait_until: datetime | None = None
    """waitUntil is when the solver gives up. It is present while the solver searches."""
    created_at: datetime
    """createdAt is when the solver was created."""
    updated_at: datetime
    """updatedAt is when the solver last changed."""

    @classmethod
    def of(cls, solver: Solver) -> "SolverView":
        fields = ["id", "owner", "phase", "reason", "message", "created_at", "updated_at"]
        fields += ["discovery", "reservation", "contract", "allocation", "resumes"]
        fields += ["queued_at", "wait_until"] if solver.is_searching else []
        return cls.model_construct(**dict(solver.terms) | {name: getattr(solver, name) for name in fields})


class SolverQuery(Paging):
    phase: Phase | None = None
    """phase selects the solvers in this phase."""


@router.post("", status_code=202)
async def solve(caller: UserCaller, request: Annotated[SolverRequest, _EXAMPLES]) -> SolverView:
    """Discover, buy and allocate capacity in the background.

    `findCandidate`, `reserveAndBuy` and `establishPeering` say which of these steps to take.
    """
    return SolverView.of(await solver_service.solve(caller.ctx, caller.who, request, caller.key))


@router.patch("/{id}")
async def change_solver(
    caller: UserCaller, id: str, request: Annotated[SolverChange, examples(buy={"reserveAndBuy": True})]
) -> SolverView:
    """Enable or disable a step, or extend the wait.

    The solver continues from its current state. One that has given up tries again.
    """
    return SolverView.of(await solver_service.change(caller.ctx, caller.who, id, request))


@router.delete("/{id}")
async def delete_solver(caller: UserCaller, id: str, delete_data: DeleteData = False) -> SolverView:
    """Stop the solver and release what it holds. This is idempotent."""
    return SolverView.of(await solver_service.delete(caller.ctx, caller.who, id, delete_data=delete_data))


@router.get("")
async def list_solvers(caller: ReaderCaller, query: Annotated[SolverQuery, Query()]) -> Items[SolverView]:
    """List solvers, newest first."""
    page = await solver_queries.page(caller.ctx, caller.who, query.page_request, phase=query.phase)
    return Items[SolverView].of(page, SolverView.of)


@router.get("/{id}")
async def get_solver(caller: ReaderCaller, id: str) -> SolverView:
    """Get a solver."""
    return SolverView.of(await solver_queries.get(caller.ctx, caller.who, id))

"""Pages that show, start, continue and delete solvers."""

from starlette.responses import Response

from api.admin import forms, selector_form, timeline
from api.admin.pager import Pager
from api.admin.routing import ReaderVisit, UserVisit, page_router, show_errors_on
from api.admin.visit import Visit
from api.rest.solvers import SolverQuery
from broker.allocation import queries as allocation_queries
from broker.base import documents, schema
from broker.base.errors import InvalidRequest
from broker.candidates import queries as candidate_queries
from broker.config.gates import WAIT_FOR_CAPACITY
from broker.contracts import queries as contract_queries
from broker.db.paging import PageRequest
from broker.solver import queries as solver_queries
from broker.solver import service as solver_service
from broker.solver.model import Phase
from broker.solver.schemas import SolverChange, SolverRequest

router = page_router()

_GOALS = {
    "find": {"findCandidate": True, "reserveAndBuy": False, "establishPeering": False},
    "buy": {"findCandidate": True, "reserveAndBuy": True, "establishPeering": False},
    "peer": {"findCandidate": True, "reserveAndBuy": True, "establishPeering": True},
}


@router.get("/solvers")
async def index(visit: ReaderVisit) -> Response:
    filters, pager = schema.parse(SolverQuery, forms.document(visit.query, ["phase"])), Pager(visit)
    found = await solver_queries.page(visit.ctx, visit.who, pager.page_request, phase=filters.phase)
    return visit.render("solvers/index.html", found=found, pager=pager)


@router.get("/new/solver")
async def new(visit: UserVisit) -> Response:
    return visit.render("solvers/new.html", can_wait=visit.ctx.settings.gates.is_on(WAIT_FOR_CAPACITY))


@router.post("/new/solver")
@show_errors_on(new)
async def create(visit: UserVisit) -> Response:
    selector = selector_form.read(visit.form)
    body = forms.document(visit.form, ["waitSeconds", "durationSeconds", "resumes"]) | _switches(visit)
    says_what = "resumes" in body or selector_form.filled(visit.form).keys() - {"sort"}
    if body["reserveAndBuy"] and not says_what:
        raise InvalidRequest.for_field(
            "cpu", "enter what you need, or the solver would buy the whole of the best flavor"
        )
    body |= {"selector": selector, "autoRenew": bool(visit.form.get("autoRenew"))}
    if selector.type == "Service" and (text := visit.form.get("configuration", "").strip()):
        body["configuration"] = documents.read_json(text.encode())
    solver = await solver_service.solve(visit.ctx, visit.who, schema.parse(SolverRequest, body), visit.key)
    return visit.redirect("solvers.show", id=solver.id)


@router.get("/solvers/{id}")
async def show(visit: ReaderVisit, id: str) -> Response:
    solver = await solver_queries.get(visit.ctx, visit.who, id)
    can_buy = solver.phase == Phase.SOLVED and not (solver.contract or solver.resumes)
    best = (
        await candidate_queries.rank(visit.ctx, solver.terms.selector, PageRequest(1), only_fresh=True)
        if can_buy
        else None
    )
    return visit.render(
        "solvers/show.html",
        best=await candidate_queries.get_many(
            visit.ctx, best.items if best else [], solver.terms.selector.slice
        ),
        solver=solver,
        selector_fields=selector_form.fields_of(solver.terms.selector),
        contract=solver.contract and await contract_queries.get(visit.ctx, visit.who, solver.contract),
        allocation=solver.contract and await allocation_queries.of_contract(visit.ctx, solver.contract),
        events=await timeline.of(visit, id),
    )


@router.post("/solvers/{id}")
@show_errors_on(show)
async def update(visit: UserVisit, id: str) -> Response:
    body = forms.document(visit.form, ["maxCostPerHour"]) | _switches(visit)
    await solver_service.change(visit.ctx, visit.who, id, schema.parse(SolverChange, body))
    return visit.redirect("solvers.show", id=id)


@router.get("/solvers/{id}/delete")
async def confirm_delete(visit: UserVisit, id: str) -> Response:
    solver = await solver_queries.get(visit.ctx, visit.who, id)
    contract = solver.contract and await contract_queries.get(visit.ctx, visit.who, solver.contract)
    return visit.render("solvers/delete.html", solver=solver, contract=contract)


@router.post("/solvers/{id}/delete")
@show_errors_on(confirm_delete)
async def delete(visit: UserVisit, id: str) -> Response:
    await solver_service.delete(visit.ctx, visit.who, id, delete_data="deleteData" in visit.form)
    return visit.redirect("solvers.show", "The solver was deleted.", id=id)


def _switches(visit: Visit) -> dict[str, bool]:
    if visit.form.get("goal") not in _GOALS:
        raise InvalidRequest.for_field("goal", f"must be one of {', '.join(_GOALS)}")
    return _GOALS[visit.form["goal"]]

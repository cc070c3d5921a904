from starlette.responses import Response

from api.admin import forms, selector_form, timeline
from api.admin.pager import Pager
from api.admin.routing import Pages
from api.admin.visit import Visit
from api.rest.solvers import SolverQuery
from api.routing import READERS, USERS
from broker.allocation import service as allocation_service
from broker.base import documents, schema
from broker.base.errors import InvalidRequest
from broker.candidates import service as candidate_service
from broker.config.gates import WAIT_FOR_CAPACITY
from broker.contracts import queries as contracts
from broker.db.paging import PageRequest
from broker.solver import service as solver_service
from broker.solver.model import Phase
from broker.solver.schemas import SolverChange, SolverRequest

pages = Pages()

_GOALS = {
    "find": {"findCandidate": True, "reserveAndBuy": False, "establishPeering": False},
    "buy": {"findCandidate": True, "reserveAndBuy": True, "establishPeering": False},
    "peer": {"findCandidate": True, "reserveAndBuy": True, "establishPeering": True},
}


@pages.get("/solvers", READERS)
async def index(visit: Visit) -> Response:
    wanted, pager = schema.parse(SolverQuery, forms.document(visit.query, ["phase"])), Pager(visit)
    found = await solver_service.page(visit.ctx, visit.who, pager.window, phase=wanted.phase)
    return visit.render("solvers/index.html", found=found, pager=pager)


@pages.get("/new/solver", USERS)
async def new(visit: Visit) -> Response:
    return visit.render("solvers/new.html", may_wait=visit.ctx.settings.gates.is_on(WAIT_FOR_CAPACITY))


@pages.post("/new/solver", USERS, form=new)
async def create(visit: Visit) -> Response:
    selector = selector_form.read(visit.form)
    body = forms.document(visit.form, ["waitSeconds", "durationSeconds"]) | _switches(visit)
    if body["reserveAndBuy"] and not selector_form.filled(visit.form).keys() - {"sort"}:
        raise InvalidRequest.at("cpu", "say what you need, or it would buy all of whichever flavor is best")
    body |= {"selector": selector, "autoRenew": bool(visit.form.get("autoRenew"))}
    if selector.type == "Service" and (text := visit.form.get("configuration", "").strip()):
        body["configuration"] = documents.read_json(text.encode())
    solver = await solver_service.solve(visit.ctx, visit.who, schema.parse(SolverRequest, body), visit.key)
    return visit.go("solvers.show", id=solver.id)


@pages.get("/solvers/{id}", READERS)
async def show(visit: Visit, id: str) -> Response:
    solver = await solver_service.get(visit.ctx, visit.who, id)
    may_buy = solver.phase == Phase.SOLVED and not solver.contract
    best = (
        await candidate_service.rank(visit.ctx, solver.terms.selector, PageRequest(1), only_fresh=True)
        if may_buy
        else None
    )
    return visit.render(
        "solvers/show.html",
        best=await candidate_service.get_many(
            visit.ctx, best.items if best else [], solver.terms.selector.slice
        ),
        solver=solver,
        need=selector_form.fields_of(solver.terms.selector),
        contract=solver.contract and await contracts.get(visit.ctx, visit.who, solver.contract),
        allocation=solver.contract and await allocation_service.of_contract(visit.ctx, solver.contract),
        events=await timeline.of(visit, id),
    )


@pages.post("/solvers/{id}", USERS, form=show)
async def go_on(visit: Visit, id: str) -> Response:
    await solver_service.change(visit.ctx, visit.who, id, schema.parse(SolverChange, _switches(visit)))
    return visit.go("solvers.show", id=id)


@pages.get("/solvers/{id}/delete", USERS)
async def ask_to_delete(visit: Visit, id: str) -> Response:
    solver = await solver_service.get(visit.ctx, visit.who, id)
    contract = solver.contract and await contracts.get(visit.ctx, visit.who, solver.contract)
    return visit.render("solvers/delete.html", solver=solver, contract=contract)


@pages.post("/solvers/{id}/delete", USERS, form=ask_to_delete)
async def delete(visit: Visit, id: str) -> Response:
    await solver_service.delete(visit.ctx, visit.who, id)
    return visit.go("solvers.show", "The solver is deleted.", id=id)


def _switches(visit: Visit) -> dict[str, bool]:
    if visit.form.get("goal") not in _GOALS:
        raise InvalidRequest.at("goal", f"must be one of {', '.join(_GOALS)}")
    return _GOALS[visit.form["goal"]]

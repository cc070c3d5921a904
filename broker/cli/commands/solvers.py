"""`broker solve` and `broker solvers`."""

import re
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from broker.cli import command_registry, completion
from broker.cli.api_calls import at, connect, given, post_once, wait
from broker.cli.commands import events
from broker.cli.exit_codes import Code, Failure, in_options, of_problem
from broker.cli.options import LIMIT, AutoRenew, Key, Limit, Output, Term, Yes, asks, duration, grouped, text
from broker.cli.output import formatting, terminal
from broker.cli.output.formats import Format
from broker.cli.output.tables import Column, Document
from broker.cli.selector_options import Selector, describe
from broker.cli.service_options import Configuration

if TYPE_CHECKING:
    from broker.cli.client import Client

app = command_registry.noun("Requests that the broker pursues unattended. solve starts one.")

UNDER_WAY = ("Discovering", "Waiting", "Reserving", "Peering")
Phase = Literal[
    "Idle",
    "Discovering",
    "Waiting",
    "Reserving",
    "Peering",
    "Solved",
    "Failed",
    "TimedOut",
    "Released",
    "Expired",
]
Goal = Literal["found", "purchased", "allocated"]

Id = Annotated[str, typer.Argument(metavar="SOLVER", autocompletion=completion.of("solvers"))]
Wait = Annotated[bool, typer.Option("--wait", "-w", help="Show its progress, and end when it does.")]
Patience = Annotated[
    int | None, duration("How long it waits when nothing fits. 5m by default.", "--wait-for-capacity")
]
Timeout = Annotated[int | None, duration("Wait, but only this long. The solver carries on.")]


def _message(solver: Document) -> str:
    """Less its advice on the API's switches, which `_next` gives as a command."""
    return in_options(re.sub(r" Turn \w+ on to [^.]*\.$", "", solver["message"]))


_COLUMNS = [
    Column("SOLVER", lambda solver: solver["id"]),
    Column("PHASE", lambda solver: formatting.state(solver["phase"])),
    Column("FOR", lambda solver: describe(solver["selector"]), spare=1),
    Column("STARTED", lambda solver: formatting.when(solver["createdAt"]), spare=2),
    Column("OWNER", lambda solver: solver["owner"], spare=3),
    Column("DETAIL", _message, is_prose=True),
]


@grouped
def solve(
    selector: Selector,
    configuration: Configuration,
    until: Annotated[
        Goal, text("GOAL", "found, purchased or allocated (the default).", show_default=False)
    ] = "allocated",
    length: Term = None,
    auto_renew: AutoRenew = None,
    patience: Patience = None,
    watch: Wait = False,
    timeout: Timeout = None,
    key: Key = None,
    output: Output = Format.TABLE,
) -> None:
    """Find the best match, purchase it, and have it handed over.

    The broker does this in the background, and waits in line when nothing fits.

    \b
    broker solve --cpu 4 --memory 8Gi --max-cost 0.50 --wait
    broker solve --gpu 1 --until purchased --wait-for-capacity 2h
    """
    if not selector.body() and until != "found":
        raise typer.BadParameter("say what to purchase, such as --cpu 4 --memory 8Gi")
    body = given(
        selector=selector.body(),
        **_switches(until),
        waitSeconds=patience,
        durationSeconds=length,
        autoRenew=auto_renew,
        configuration=configuration.body(),
    )
    client = connect()
    _tell(client, post_once(client, "/v1/solvers", body, key), watch, timeout, output)


@app.command("list")
def list_solvers(
    phase: Annotated[
        Phase | None, text("PHASE", "Such as Waiting or Solved.", "--phase", case_sensitive=False)
    ] = None,
    limit: Limit = LIMIT,
    output: Output = Format.TABLE,
) -> None:
    """List solvers, newest first."""
    empty = "No solvers match." if phase else "No solvers. Try: broker solve --cpu 4 --wait"
    output.listing(connect().page("/v1/solvers", limit, phase=phase), _COLUMNS, empty)


@app.command()
def show(id: Id, output: Output = Format.TABLE) -> None:
    """Show a solver, and what has happened to it."""
    client = connect()
    solver = client.get(at("solvers", id))
    output.details(
        solver,
        [
            ("Solver", solver["id"]),
            ("Phase", formatting.state(solver["phase"])),
            ("Detail", _message(solver)),
            ("For", describe(solver["selector"])),
            ("Until", _goal(solver)),
            ("Gives up", formatting.moment(solver.get("waitUntil"))),
            *(
                (part.title(), solver.get(part))
                for part in ("discovery", "reservation", "contract", "allocation")
            ),
            ("Owner", solver["owner"]),
        ],
    )
    events.timeline(client, id, output)


@app.command("wait")
def wait_for(id: Id, timeout: Timeout = None, output: Output = Format.TABLE) -> None:
    """Show a solver's progress, and end when it does."""
    client = connect()
    _tell(client, client.get(at("solvers", id)), True, timeout, output)


@app.command("continue")
def go_on(
    id: Id,
    until: Annotated[Goal | None, text("GOAL", "found, purchased or allocated.")] = None,
    patience: Patience = None,
    watch: Wait = False,
    timeout: Timeout = None,
    output: Output = Format.TABLE,
) -> None:
    """Take a solver further, or let it wait longer."""
    body = given(**(_switches(until) if until else {}), waitSeconds=patience)
    if not body:
        raise typer.BadParameter("give --until or --wait-for-capacity")
    client = connect()
    _tell(client, client.call("PATCH", at("solvers", id), body), watch, timeout, output)


@app.command()
def delete(id: Id, yes: Yes = False, output: Output = Format.TABLE) -> None:
    """Stop a solver, and release what it has."""
    client, path = connect(), at("solvers", id)
    if (
        asks(yes)
        and "contract" in (before := client.get(path))
        and before["phase"] not in ("Released", "Expired")
    ):
        terminal.confirm(f"End its contract for {describe(before['selector'])}? What runs there will stop.")
    output.done(client.call("DELETE", path), f"Stopped {id}, and released what it had.")


def _switches(goal: Goal) -> Document:
    return {"findCandidate": True, "reserveAndBuy": goal != "found", "establishPeering": goal == "allocated"}


def _goal(solver: Document) -> Goal:
    return (
        "found" if not solver["reserveAndBuy"] else "allocated" if solver["establishPeering"] else "purchased"
    )


def _tell(client: "Client", solver: Document, watch: bool, seconds: int | None, output: Format) -> None:
    id = solver["id"]
    if not watch and seconds is None:
        output.done(
            solver,
            f"{id} is {solver['phase']}, for {describe(solver['selector'])}.",
            then=f"broker solvers wait {id}",
        )
        return
    solver = wait(client, at("solvers", id), solver, _doing, seconds)
    if solver["phase"] == "Solved":
        output.done(solver, f"Solved {id}: {_message(solver)}", then=_next(solver))
        return
    if not output.is_for_people:
        output.data(solver)
    if doing := _doing(solver):
        raise Failure(f"Still {doing.rstrip('.')}. It carries on: broker solvers wait {id}", Code.UNDECIDED)
    raise Failure(f"{id} is {solver['phase']}: {_message(solver)}", _code(solver))


def _doing(solver: Document) -> str | None:
    return f"{solver['phase']}: {_message(solver)}" if solver["phase"] in UNDER_WAY else None


def _next(solver: Document) -> str:
    if _goal(solver) == "found":
        return f"broker solvers continue {solver['id']} --until allocated --wait"
    return (
        f"broker {'credentials' if solver['selector']['type'] == 'Service' else 'kubeconfig'} {solver['id']}"
    )


def _code(solver: Document) -> Code:
    if solver["reason"].startswith("NothingFit"):
        return Code.NO_CAPACITY
    if solver["phase"] != "Failed" or solver["reason"] == "PeeringFailed":
        return Code.CONFLICT
    return of_problem(re.sub(r"\B([A-Z])", r"-\1", solver["reason"]).lower())  # a refusal's code, as one word

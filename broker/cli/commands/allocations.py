"""`broker allocations` and `broker handovers`: the buyer's and the seller's end of the same thing."""

from typing import Annotated, Literal

import typer

from broker.cli import command_registry, completion
from broker.cli.api_calls import at, connect
from broker.cli.commands import events
from broker.cli.options import LIMIT, Limit, Output, Yes, asks
from broker.cli.output import formatting, terminal
from broker.cli.output.formats import Format
from broker.cli.output.tables import Cell, Column, Document

app = command_registry.noun("Purchases that are handed over. solve, kubeconfig and credentials start one.")
handovers = command_registry.noun("What buyers were given of this cluster. For admins.")

Handover = Annotated[str, typer.Argument(metavar="CONTRACT", autocompletion=completion.of("handovers"))]
_ONLY = typer.Option(case_sensitive=False, help="Only in this phase.")

_PHASE = Column("PHASE", lambda either: formatting.state(either["phase"]))
_REST = [
    Column("NAMESPACE", lambda either: either.get("namespace"), spare=2),
    Column("OWNER", lambda either: either["owner"], spare=3),
    Column("DETAIL", lambda either: either["message"], is_prose=True),
]


@app.command("list")
def list_allocations(
    phase: Annotated[Literal["Provisioning", "Active", "Released", "Failed"] | None, _ONLY] = None,
    limit: Limit = LIMIT,
    output: Output = Format.TABLE,
) -> None:
    """List allocations, newest first."""
    columns = [
        Column("ALLOCATION", lambda allocation: allocation["id"]),
        _PHASE,
        Column("CONTRACT", lambda allocation: allocation["contract"], spare=1),
        *_REST,
    ]
    output.listing(connect().page("/v1/allocations", limit, phase=phase), columns, "No allocations match.")


@app.command("show")
def show_allocation(
    id: Annotated[str, typer.Argument(metavar="ALLOCATION", autocompletion=completion.of("allocations"))],
    output: Output = Format.TABLE,
) -> None:
    """Show an allocation, and what has happened to it."""
    client = connect()
    allocation = client.get(at("allocations", id))
    output.details(
        allocation, [("Allocation", id), ("Contract", allocation["contract"]), *_fields(allocation)]
    )
    events.timeline(client, id, output)


@handovers.command("list")
def list_handovers(
    phase: Annotated[Literal["Provisioning", "Ready", "Failed", "Ending", "Released"] | None, _ONLY] = None,
    limit: Limit = LIMIT,
    output: Output = Format.TABLE,
) -> None:
    """List handovers, newest first."""
    columns = [Column("CONTRACT", lambda handover: handover["id"]), _PHASE, *_REST]
    output.listing(connect().page("/v1/handovers", limit, phase=phase), columns, "No handovers match.")


@handovers.command("show")
def show_handover(id: Handover, output: Output = Format.TABLE) -> None:
    """Show a handover, and what has happened to it."""
    client = connect()
    handover = client.get(at("handovers", id))
    output.details(handover, [("Contract", id), *_fields(handover)])
    events.timeline(client, id, output)


@handovers.command()
def abandon(id: Handover, yes: Yes = False, output: Output = Format.TABLE) -> None:
    """Free an ended contract's capacity without the operator."""
    client, path = connect(), at("handovers", id)
    if asks(yes):
        terminal.confirm(
            f"Sell its capacity again, though pods may still run in {client.get(path)['namespace']}?"
        )
    handover = client.call("DELETE", path)
    output.done(
        handover, f"Abandoned {id}. Delete the namespace {handover['namespace']} if it is still there."
    )


def _fields(either: Document) -> list[tuple[str, Cell | list[str]]]:
    return [
        ("Phase", formatting.state(either["phase"])),
        ("Detail", either["message"]),
        ("Cause", either.get("cause")),
        ("Server", either.get("server")),
        ("Namespace", either.get("namespace")),
        ("Endpoints", either.get("endpoints")),
        ("Workload", either.get("workload", {}).get("message")),
        ("Token expires", formatting.moment(either.get("tokenExpiresAt"))),
        ("Ends", formatting.moment(either.get("endsAt"))),
        ("Owner", either["owner"]),
    ]

"""`broker contracts`."""

from typing import Annotated, Literal

import typer

from broker.cli import command_registry, completion
from broker.cli.api_calls import at, connect, currency
from broker.cli.commands import events
from broker.cli.commands.reservations import size_columns
from broker.cli.options import LIMIT, Limit, Output, Yes, asks
from broker.cli.output import formatting, terminal
from broker.cli.output.formats import Format
from broker.cli.output.tables import Cell, Column, Document

app = command_registry.noun("What was bought and sold.")


@app.command("list")
def list_contracts(
    phase: Annotated[
        Literal["Active", "Ending", "Ended"] | None,
        typer.Option(case_sensitive=False, help="Only in this phase."),
    ] = None,
    side: Annotated[
        Literal["bought", "sold", "local"] | None, typer.Option(help="From a peer, to a peer, or neither.")
    ] = None,
    flagged: Annotated[bool, typer.Option("--flagged", help="Only those that need an admin.")] = False,
    limit: Limit = LIMIT,
    output: Output = Format.TABLE,
) -> None:
    """List contracts, newest first."""
    client = connect()
    columns = [
        Column("CONTRACT", lambda contract: contract["id"]),
        Column("PHASE", _phase),
        Column("SIDE", lambda contract: contract["side"], spare=1),
        Column("CANDIDATE", lambda contract: contract["candidate"]),
        *size_columns(currency(client)),
        Column("ENDS", lambda contract: formatting.when(_end(contract)) or "never", spare=1),
        Column("OWNER", lambda contract: contract["owner"], spare=6),
    ]
    page = client.page("/v1/contracts", limit, phase=phase, side=side, flagged=flagged)
    output.listing(page, columns, "No contracts match." if phase or side or flagged else "No contracts.")


@app.command()
def show(
    id: Annotated[str, typer.Argument(metavar="CONTRACT", autocompletion=completion.of("contracts"))],
    output: Output = Format.TABLE,
) -> None:
    """Show a contract, and what has happened to it."""
    client = connect()
    contract = client.get(at("contracts", id))
    output.details(
        contract,
        [
            ("Contract", contract["id"]),
            ("Phase", formatting.state(contract["phase"])),
            ("Flag", (contract.get("flag", ""), "bad")),
            ("Side", contract["side"]),
            ("Buyer", contract["buyer"]),
            ("Seller", contract["seller"]),
            ("Candidate", contract["candidate"]),
            ("Resources", formatting.amounts(contract["resources"])),
            ("Cost", formatting.hourly(contract, currency(client))),
            ("Price", formatting.price(contract)),
            ("Began", formatting.moment(contract["createdAt"])),
            ("Ends", formatting.moment(_end(contract)) or "never"),
            ("End reason", contract.get("endReason")),
            ("Owner", contract["owner"]),
        ],
    )
    events.timeline(client, id, output)


@app.command()
def end(
    id: Annotated[
        str, typer.Argument(metavar="CONTRACT", autocompletion=completion.of("contracts", "Active"))
    ],
    yes: Yes = False,
    output: Output = Format.TABLE,
) -> None:
    """Release a contract of yours, or revoke one that was sold."""
    client, path = connect(), at("contracts", id)
    if asks(yes) and (before := client.get(path))["phase"] == "Active":
        terminal.confirm(
            f"End the contract of {before['owner']} for {formatting.claim(before)}? "
            "What runs there will stop."
        )
    contract = client.call("DELETE", path)
    output.done(contract, f"{contract['phase']} {id}: {formatting.claim(contract)}.")


def _phase(contract: Document) -> Cell:
    is_flagged = "flag" in contract and contract["phase"] != "Ended"
    return (f"{contract['phase']},flagged", "bad") if is_flagged else formatting.state(contract["phase"])


def _end(contract: Document) -> str | None:
    return contract.get("endedAt") or contract.get("expiresAt")

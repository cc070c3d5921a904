"""`broker candidates`."""

from collections.abc import Sequence
from typing import Annotated

import typer

from broker.cli import command_registry, completion
from broker.cli.api_calls import at, connect, currency
from broker.cli.options import LIMIT, Limit, Output, grouped
from broker.cli.output import formatting, offers
from broker.cli.output.formats import Format
from broker.cli.output.tables import Cell, Column, Document
from broker.cli.selector_options import Selector

app = command_registry.noun("What can be had, as last advertised. No peer is called: discover does that.")


def columns(candidates: Sequence[Document], currency: str) -> list[Column]:
    are_services = any(candidate["type"] == "Service" for candidate in candidates)
    return [
        Column("CANDIDATE", lambda candidate: candidate["id"]),
        Column(f"{currency}/HOUR", formatting.cost),
        *(offers.SERVICE_COLUMNS if are_services else offers.SLICE_COLUMNS),
        offers.LOCATION,
        Column("NOTE", _caveat),
    ]


@app.command("list")
@grouped
def list_candidates(
    selector: Selector,
    all: Annotated[bool, typer.Option("--all", help="Also those that are not available.")] = False,
    limit: Limit = LIMIT,
    output: Output = Format.TABLE,
) -> None:
    """List the candidates that match, best first.

    Each amount means at least this much free, and the cost is that of a slice of these amounts.
    """
    query, client = selector.query(), connect()
    page = client.page("/v1/candidates", limit, **query, all=all)
    empty = "No known candidate matches. broker discover asks the peers again, and shows the nearest misses."
    output.listing(page, columns(page["items"], currency(client)), empty)


@app.command()
def show(
    id: Annotated[str, typer.Argument(metavar="CANDIDATE", autocompletion=completion.candidates)],
    output: Output = Format.TABLE,
) -> None:
    """Show all that is known of a candidate."""
    client = connect()
    candidate = client.get(at("candidates", id))
    output.details(
        candidate,
        [
            ("Candidate", candidate["id"]),
            ("State", _caveat(candidate) or ("available", "good")),
            ("Peer", candidate["peer"]),
            ("Flavor", candidate["flavor"]),
            *offers.fields(candidate),
            ("Cost", formatting.hourly(candidate, currency(client))),
            ("Solver", candidate.get("solverID")),
            ("Seen", formatting.moment(candidate["seenAt"])),
        ],
    )


def _caveat(candidate: Document) -> Cell:
    if not candidate["available"]:
        return "unavailable", "bad"
    return ("stale", "wary") if candidate["stale"] else None

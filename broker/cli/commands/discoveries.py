"""`broker discover` and `broker discoveries`."""

import shlex
from typing import Annotated

import typer

from broker.cli import command_registry, completion
from broker.cli.api_calls import at, connect, currency, given
from broker.cli.commands import candidates
from broker.cli.exit_codes import Code, Failure, in_options
from broker.cli.options import LIMIT, Limit, Output, duration, grouped, text
from broker.cli.output import formatting, tables, terminal
from broker.cli.output.formats import Format
from broker.cli.output.tables import Column, Document
from broker.cli.selector_options import Selector, describe

app = command_registry.noun("Earlier discoveries.")

Id = Annotated[str, typer.Argument(metavar="DISCOVERY", autocompletion=completion.of("discoveries"))]

_COLUMNS = [
    Column("DISCOVERY", lambda discovery: discovery["id"]),
    Column("PHASE", lambda discovery: formatting.state(discovery["phase"])),
    Column("OWNER", lambda discovery: discovery["owner"], spare=2),
    Column("ASKED", lambda discovery: formatting.when(discovery["createdAt"]), spare=1),
    Column("FOR", lambda discovery: describe(discovery["selector"]), is_prose=True),
]
_MISS_COLUMNS = [
    Column("NEAREST", lambda miss: miss["candidate"]),
    Column("LACKS", lambda miss: "; ".join(map(formatting.shortfall, miss["lacks"])), is_prose=True),
]


@grouped
def discover(
    selector: Selector,
    timeout: Annotated[int | None, duration("How long to wait for peers. 5s by default.")] = None,
    limit: Annotated[int, text("N", "Rank at most this many.", "--limit", "-n", min=1, max=1000)] = LIMIT,
    output: Output = Format.TABLE,
) -> None:
    """Ask all peers what they have, and rank what matches. Nothing is held.

    Each amount means at least this much free, or is a range such as 4..16. The cost is that of a slice of
    these amounts. With no match, the nearest misses are shown and the exit code is 3.

    \b
    broker discover --cpu 4 --memory 8Gi
    broker discover --gpu 1 --country IT --max-cost 2.00
    """
    body = {"selector": selector.body(), **given(timeoutSeconds=timeout, maxCandidates=limit)}
    client = connect()
    discovery = client.call("POST", "/v1/discoveries", body)
    _show(discovery, currency(client), output)
    if discovery["phase"] == "NoMatch":
        said = "No candidate matches." if discovery["misses"] else discovery["message"]
        raise Failure(said, Code.NO_CAPACITY)
    if output.is_for_people and discovery["candidates"]:
        best = discovery["candidates"][0]["id"]
        terminal.note(in_options(discovery["message"]))
        terminal.note(f"Take the best:  broker reserve {discovery['id']}")
        terminal.note(f"Or choose one:  {shlex.join(['broker', 'reserve', best, *selector.claim()])}")


@app.command("list")
def list_discoveries(limit: Limit = LIMIT, output: Output = Format.TABLE) -> None:
    """List discoveries, newest first."""
    output.listing(connect().page("/v1/discoveries", limit), _COLUMNS, "No discoveries. Try: broker discover")


@app.command()
def show(id: Id, output: Output = Format.TABLE) -> None:
    """Show a discovery's list, with today's figures."""
    client = connect()
    discovery = client.get(at("discoveries", id))
    _show(discovery, currency(client), output)
    if output.is_for_people:
        terminal.note(f"Asked for {describe(discovery['selector'])}. {in_options(discovery['message'])}")


@app.command()
def delete(id: Id, output: Output = Format.TABLE) -> None:
    """Forget a discovery. Reservations made from it stand."""
    output.done(connect().call("DELETE", at("discoveries", id)), f"Deleted {id}.")


def _show(discovery: Document, currency: str, output: Format) -> None:
    if not output.is_for_people:
        output.data(discovery)
    elif found := discovery["candidates"]:
        tables.table(candidates.columns(found, currency), found, output.width)
    elif discovery["misses"]:
        tables.table(_MISS_COLUMNS, discovery["misses"], output.width)
    for peer in discovery["peers"]:
        if peer["outcome"] != "ok":
            terminal.warn(f"{peer['name']} is left out ({peer['outcome']}): {peer['detail']}")

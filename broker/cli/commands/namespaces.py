"""`broker namespaces`."""

from typing import Annotated

import typer

from broker.cli import command_registry, completion
from broker.cli.api_calls import at, connect
from broker.cli.options import LIMIT, Clear, Limit, Limits, Output, grouped
from broker.cli.output import formatting
from broker.cli.output.formats import Format
from broker.cli.output.tables import Column

app = command_registry.noun(
    "How much the Reservations and Solvers of a Kubernetes namespace may have at once. For admins."
)

_COLUMNS = [
    Column("NAMESPACE", lambda namespace: namespace["name"]),
    Column("LIMITS", lambda namespace: formatting.amounts(namespace["limits"]), is_prose=True),
]


@app.command("list")
def list_namespaces(limit: Limit = LIMIT, output: Output = Format.TABLE) -> None:
    """List the namespaces that have limits."""
    output.listing(connect().page("/v1/namespaces", limit), _COLUMNS, "No namespace has limits.")


@app.command()
@grouped
def limit(
    name: Annotated[str, typer.Argument(metavar="NAMESPACE", autocompletion=completion.of("namespaces"))],
    limits: Limits,
    clear: Clear = False,
    output: Output = Format.TABLE,
) -> None:
    """Change a namespace's limits. What it holds already stands."""
    client = connect()
    known = {namespace["name"]: namespace["limits"] for namespace in client.page("/v1/namespaces")["items"]}
    namespace = client.call(
        "PUT", f"{at('namespaces', name)}/limits", limits.over(known.get(name, {}), clear)
    )
    output.done(
        namespace, f"The limits of {name} are now: {formatting.amounts(namespace['limits']) or 'none'}."
    )

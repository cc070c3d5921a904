"""`broker tokens`."""

from typing import Annotated, Literal

import typer

from broker.cli import command_registry, completion
from broker.cli.api_calls import at, connect, given, post_once
from broker.cli.options import LIMIT, Clear, Key, Limit, Limits, Output, Yes, asks, grouped, text
from broker.cli.output import formatting, terminal
from broker.cli.output.formats import Format
from broker.cli.output.tables import Column

app = command_registry.noun("Who may call this broker, and how much each may hold. For admins.")

Name = Annotated[str, typer.Argument(metavar="NAME", autocompletion=completion.of("tokens"))]

_COLUMNS = [
    Column("TOKEN", lambda token: token["name"]),
    Column("ROLE", lambda token: token["role"]),
    Column("NODE", lambda token: token.get("nodeId"), spare=1),
    Column("CREATED", lambda token: formatting.when(token["createdAt"]), spare=2),
    Column("LIMITS", lambda token: formatting.amounts(token.get("limits")), is_prose=True),
]


@app.command("list")
def list_tokens(limit: Limit = LIMIT, output: Output = Format.TABLE) -> None:
    """List tokens. Their secrets are not kept."""
    empty = "No tokens but the admin's own. Make one with: broker tokens create NAME"
    output.listing(connect().page("/v1/tokens", limit), _COLUMNS, empty)


@app.command()
@grouped
def create(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Owns what the token reserves.")],
    limits: Limits,
    role: Annotated[
        Literal["viewer", "user", "peer", "admin"], typer.Option(help="What it may do.")
    ] = "user",
    node_id: Annotated[str | None, text("ID", "For a peer: the buyer. NAME by default.")] = None,
    key: Key = None,
    output: Output = Format.TABLE,
) -> None:
    """Make a token, and print its secret this once.

    The amounts limit what it may hold and buy at once.

    \b
    TOKEN=$(broker tokens create ml-team --cpu 16 --gpu 2)
    """
    node = node_id or (name if role == "peer" else None)
    token = post_once(
        connect(), "/v1/tokens", given(name=name, role=role, nodeId=node, limits=limits.body()), key
    )
    if output.is_for_people:
        terminal.note(f"Created {name} with the role {role}. Its secret is shown only this once.")
    output.done(token, token["token"])


@app.command()
@grouped
def limit(
    name: Name,
    limits: Limits,
    clear: Clear = False,
    output: Output = Format.TABLE,
) -> None:
    """Change a token's limits. What it holds already stands."""
    client, path = connect(), at("tokens", name)
    token = client.call("PUT", f"{path}/limits", limits.over(client.get(path).get("limits", {}), clear))
    output.done(token, f"The limits of {name} are now: {formatting.amounts(token.get('limits')) or 'none'}.")


@app.command()
def revoke(name: Name, yes: Yes = False, output: Output = Format.TABLE) -> None:
    """Make a token stop working. What it holds stands."""
    client, path = connect(), at("tokens", name)
    if asks(yes):
        terminal.confirm(
            f"Revoke the {client.get(path)['role']} token {name}? Whoever uses it is locked out."
        )
    output.done(client.call("DELETE", path), f"Revoked {name}. What it holds stands.")

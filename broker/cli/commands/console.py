"""`broker console`."""

from typing import Annotated

import typer

from broker.cli.api_calls import connect
from broker.cli.output import formatting, terminal


def console(
    browse: Annotated[bool, typer.Option("--open", help="Also open the link in a browser.")] = False,
) -> None:
    """Print a link that opens the web console, signed in as you."""
    client = connect()
    link = client.call("POST", "/v1/console-links")
    terminal.echo(url := client.url + link["path"])
    terminal.note(f"It works once, and expires {formatting.relative_time(link['expiresAt'])}.")
    if browse:
        import webbrowser

        if not webbrowser.open(url):
            terminal.warn("No browser was found here. Open the link yourself.")

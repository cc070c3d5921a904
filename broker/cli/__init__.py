"""The `broker` command.

Commands import what they need when they run, so that `--help` loads neither a database nor a server.
"""

import sys

import typer

from broker.cli import db, demo, flavors, serve
from broker.errors import BrokerError, SetupError
from broker.names import printable

app = typer.Typer(
    help="Discover, reserve and purchase spare capacity across Kubernetes clusters.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(serve.serve)
app.command()(demo.demo)
app.add_typer(flavors.app, name="flavors")
app.add_typer(db.app, name="db")


def main() -> None:
    try:
        app(prog_name="broker")
    except (BrokerError, SetupError) as error:
        for line in str(error).split("\n"):
            print(f"error: {printable(line)}", file=sys.stderr)
        sys.exit(1)

"""The `broker` command.

A command's module is loaded when it is named, and imports what is heavy only when it runs. So `--help` loads
no HTTP client, and the commands that are clients of the REST API load neither a database nor a server.
"""

import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

import broker
from broker.base.errors import BrokerError, SetupError
from broker.cli import command_registry, exit_codes
from broker.cli.output import terminal

app = typer.Typer(cls=command_registry.Menu, rich_markup_mode=None)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"broker {broker.__version__}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Discover, reserve and purchase spare capacity across Kubernetes clusters.

    Commands call the broker at BROKER_URL with BROKER_TOKEN. On the broker's own machine, neither is needed.
    """


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit code."""
    command = typer.main.get_command(app)
    try:
        code = command.main(arguments or ["--help"], prog_name="broker", standalone_mode=False)
    except (BrokerError, SetupError, exit_codes.CommandError, typer.TyperException, typer.Abort) as error:
        return exit_codes.report(error)
    except Exception as error:
        if (
            os.environ.get("BROKER_TRACEBACK") or arguments[0] in command_registry.SERVER_COMMANDS
        ):  # a server's log needs it
            raise
        terminal.error(f"Unexpected {type(error).__name__}: {error}. BROKER_TRACEBACK=1 shows where.")
        return exit_codes.Code.FAILED
    return code or exit_codes.Code.DONE


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # By the line, so that a pipe gets live events at once and notes keep their place among the results.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    # What imports make is never garbage, and looking for it there, also at the exit, slows every command.
    gc.set_threshold(200_000)
    code = run(sys.argv[1:])
    gc.freeze()
    sys.exit(code)

"""`broker db`: works on the database directly, with the server's settings."""

from pathlib import Path
from typing import Annotated

import typer

from broker.cli.output import terminal

app = typer.Typer(help="Migrate, audit and back up the database.", no_args_is_help=True)


@app.command()
def upgrade() -> None:
    """Bring the database to this release's schema."""
    import asyncio

    from broker.config.settings import Settings
    from broker.runtime.context import open_context

    async def run() -> None:
        async with open_context(Settings.load()):
            print("The database is up to date.")

    asyncio.run(run())


@app.command()
def check() -> None:
    """Audit the ledger's invariants, and exit with 1 if one fails. Safe beside a running broker."""
    import asyncio

    from broker.config.settings import Settings
    from broker.reservation.audit import audit
    from broker.runtime.context import open_context

    async def run() -> list[str]:
        async with open_context(Settings.load(), upgrade=False) as ctx:
            return await audit(ctx.db)

    faults = asyncio.run(run())
    print("\n".join(faults) or "The ledger is sound: nothing is oversold, and every sale has its contract.")
    raise typer.Exit(1 if faults else 0)


@app.command()
def backup(folder: Annotated[Path, typer.Argument(help="A new folder.")]) -> None:
    """Copy a SQLite database and the secrets beside it. Safe beside a running broker."""
    from broker.config.settings import Settings
    from broker.operations.backup import write

    settings = Settings.load()
    write(settings, folder)
    terminal.echo(f"Backed up to {folder}.")
    if settings.secret_key:
        terminal.note("It is of no use without BROKER_SECRET_KEY, which is not in it.")

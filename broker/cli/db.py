"""`broker db`: works on the database directly, with the server's settings."""

import typer

app = typer.Typer(help="Migrate and audit the database.", no_args_is_help=True)


@app.command()
def upgrade() -> None:
    """Bring the database to this release's schema."""
    import asyncio

    from broker.context import open_context
    from broker.settings import Settings

    async def run() -> None:
        async with open_context(Settings.load()):
            print("The database is up to date.")

    asyncio.run(run())


@app.command()
def check() -> None:
    """Audit the ledger's invariants, and exit with 1 if one fails. Safe beside a running broker."""
    import asyncio

    from broker.context import open_context
    from broker.reservation.audit import audit
    from broker.settings import Settings

    async def run() -> list[str]:
        async with open_context(Settings.load(), upgrade=False) as ctx:
            return await audit(ctx.db)

    faults = asyncio.run(run())
    print("\n".join(faults) or "The ledger is sound: nothing is oversold, and every sale has its contract.")
    raise typer.Exit(1 if faults else 0)

"""`broker demo`."""

import signal
import sys
from contextlib import suppress
from typing import Annotated

import typer


def demo(
    exit: Annotated[bool, typer.Option("--exit", help="Stop after the walkthrough.")] = False,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The buyer's port. A free one is used if it is busy.")
    ] = 8080,
) -> None:
    """Run three brokers on loopback, and walk through a trade between them. No data is kept."""
    from broker.cli.demo import demo_data, local_brokers, walkthrough

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # Unwind, so that the brokers are stopped too.
    with suppress(KeyboardInterrupt), local_brokers.running(walkthrough.BROKERS, port) as brokers:
        users = walkthrough.run(brokers)
        if not exit:
            demo_data.create(brokers, users)
            walkthrough.print_next_steps(brokers[walkthrough.BUYER], users["web-team"])
            demo_data.simulate_jobs(brokers[walkthrough.BUYER])

"""`broker demo`."""

import signal
import sys
from contextlib import suppress
from typing import Annotated

import typer


def demo(
    exit: Annotated[bool, typer.Option("--exit", help="Stop after the guided run.")] = False,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="For the buyer. Another is taken if it is busy.")
    ] = 8080,
) -> None:
    """Run three brokers on loopback, and take a guided run through them. Nothing is kept."""
    from broker.cli import federation, scenery, tour

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # so that the brokers are stopped too
    with suppress(KeyboardInterrupt), federation.running(tour.BROKERS, port) as brokers:
        users = tour.run(brokers)
        if not exit:
            scenery.build(brokers, users)
            tour.invite(brokers[tour.BUYER], users["web-team"])
            scenery.keep_busy(brokers[tour.BUYER])

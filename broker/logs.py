"""Log output for the long-running commands."""

import logging


def configure(level: str) -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    # Libraries stay at WARNING: below that, some of them print statements and bodies, secrets included.
    for name in ("broker", "api"):
        logging.getLogger(name).setLevel(level.upper())

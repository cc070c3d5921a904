"""The application factory that `broker serve` runs in each worker process."""

import gc
import resource
from contextlib import suppress

from fastapi import FastAPI

from api.app import create_app
from broker.config.settings import Settings


def create() -> FastAPI:
    # A worker that is restarted after the data folder has gone must not start a new, empty broker.
    app = create_app(Settings.load(), upgrade=False)
    # With the usual limit of 1,024 open files, clients could use them all and leave none for the database.
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))
    # Imported objects are never freed, and scanning them in every full collection would stall all requests.
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)
    return app

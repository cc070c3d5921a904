"""The application as `broker serve` runs it in each of its processes."""

import gc
import resource
from contextlib import suppress

from fastapi import FastAPI

from api.app import create_app


def create() -> FastAPI:
    app = create_app()
    # With the usual 1,024 files, clients could leave none for the database.
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    # What was imported lives for ever, and walking it in each full collection stalls every request.
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)
    return app

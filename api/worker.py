"""The application as `broker serve` runs it in each of its processes."""

import gc

from fastapi import FastAPI

from api.app import create_app


def create() -> FastAPI:
    app = create_app()
    # What was imported lives for ever, and walking it in each full collection stalls every request.
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)
    return app

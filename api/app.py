"""Assembles the application, and runs the background work beside it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI
from starlette.types import Receive, Scope, Send

import broker
from api import admin, health, metrics, observing, problems, rear, rest, shortcut
from broker.config.settings import Settings
from broker.operations.jobs import periodic_jobs
from broker.runtime import background
from broker.runtime.context import open_context
from broker.telemetry import logs

_DESCRIPTION = """
Discover spare capacity across clusters, choose a candidate, and reserve it atomically.

Quantities are Kubernetes strings, times are RFC 3339 in UTC, and errors are RFC 9457 problem documents.
Each route lists the roles that may call it as `x-roles`.
"""
_ROUTERS = (*rest.ROUTERS, *rear.ROUTERS, health.router, metrics.router)
_ROUTES = [route for router in _ROUTERS for route in router.routes]
_SHORTCUT = shortcut.Shortcut(_ROUTES)


class Application(FastAPI):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route = None
        if scope["type"] == "http":
            send, route = observing.begin(scope, send), _SHORTCUT.find(scope)
        if route:
            await shortcut.answer(route, scope, receive, send)
        else:
            await super().__call__(scope, receive, send)

    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        document["components"]["securitySchemes"] = {"bearer": {"type": "http", "scheme": "bearer"}}
        document["components"]["schemas"]["ProblemDocument"] = problems.ProblemDocument.model_json_schema()
        return document


def create_app(settings: Settings | None = None) -> FastAPI:
    chosen = settings or Settings.load()
    logs.configure(chosen.log_level, chosen.log_format)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, object]]:
        async with open_context(chosen) as ctx, background.running(ctx, periodic_jobs(chosen)):
            yield {"ctx": ctx}

    app = Application(
        title="Broker",
        version=broker.__version__,
        description=_DESCRIPTION,
        lifespan=lifespan,
        redoc_url=None,
        redirect_slashes=False,
        separate_input_output_schemas=False,
    )
    problems.install(app)
    app.router.routes.extend([*_ROUTES, *admin.ROUTES])
    return app

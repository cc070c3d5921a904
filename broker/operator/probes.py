"""Serves the operator's liveness and readiness probes and its metrics."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from aiohttp import web

from broker.base.errors import Unauthenticated
from broker.net.addresses import cannot_listen, is_loopback
from broker.operations import monitoring
from broker.runtime.context import Context

_PLAIN_HTTP = (
    "This port is plain HTTP, so the network can read a scraper's token. "
    "To serve metrics beyond loopback, start the operator with --allow-http.\n"
)


@asynccontextmanager
async def serving(
    ctx: Context,
    host: str,
    port: int,
    readiness_problems: Callable[[], Awaitable[list[str]]],
    is_serving: Callable[[], bool],
    *,
    allow_http: bool = False,
) -> AsyncIterator[None]:
    async def liveness(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def readiness(_: web.Request) -> web.Response:
        found = await readiness_problems()
        return web.Response(status=503 if found else 200, text="\n".join(found or ["ok"]) + "\n")

    async def scrape(request: web.Request) -> web.Response:
        if not (allow_http or is_loopback(host)):  # the probes need no token, so they are always served
            return web.Response(status=403, text=_PLAIN_HTTP)
        try:
            who = await monitoring.identify(ctx, request.headers.get("Authorization", ""))
        except Unauthenticated as refusal:
            return web.Response(
                status=401, text=f"{refusal.detail}\n", headers={"WWW-Authenticate": "Bearer"}
            )
        if who.role not in monitoring.ROLES:
            return web.Response(status=403, text=f"This needs the role {' or '.join(monitoring.ROLES)}.\n")
        ready = monitoring.gauge(
            "broker_operator_ready", "Whether the operator reconciles custom resources.", is_serving()
        )
        body = await monitoring.scrape(ctx, who, ready)
        return web.Response(body=body, headers={"Content-Type": monitoring.CONTENT_TYPE})

    app = web.Application()
    app.add_routes(
        [web.get("/healthz", liveness), web.get("/readyz", readiness), web.get("/metrics", scrape)]
    )
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError as error:
        await runner.cleanup()
        raise cannot_listen(host, port, error, "--probe-host or --probe-port") from None
    try:
        yield
    finally:
        await runner.cleanup()

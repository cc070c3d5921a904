"""Liveness and readiness, for the kubelet."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from aiohttp import web

from broker.addresses import cannot_listen


@asynccontextmanager
async def serving(host: str, port: int, obstacles: Callable[[], Awaitable[list[str]]]) -> AsyncIterator[None]:
    async def liveness(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def readiness(_: web.Request) -> web.Response:
        found = await obstacles()
        return web.Response(status=503 if found else 200, text="\n".join(found or ["ok"]) + "\n")

    app = web.Application()
    app.add_routes([web.get("/healthz", liveness), web.get("/readyz", readiness)])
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

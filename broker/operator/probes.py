"""Liveness and readiness, for the kubelet."""

import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from aiohttp import web

from broker.errors import SetupError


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
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise SetupError(
            f"Cannot serve probes on {host}:{port}: {reason}. Choose another --probe-port."
        ) from None
    try:
        yield
    finally:
        await runner.cleanup()

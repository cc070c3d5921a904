"""`broker serve`."""

import os
import socket
from contextlib import suppress
from typing import Annotated

import typer

from broker.errors import SetupError

SHUTDOWN_SECONDS = 20


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8080,
    workers: Annotated[int, typer.Option(min=1, help="Server processes.")] = 1,
) -> None:
    """Migrate the database, then serve REST and REAR and run the background work."""
    import asyncio

    import uvicorn

    from broker.context import open_context
    from broker.settings import Settings

    address = _url(host, port)
    os.environ["BROKER_PUBLIC_URL"] = os.environ.get("BROKER_PUBLIC_URL") or address  # workers read it too
    settings = Settings.load()
    _require_free(host, port)

    async def prepare() -> str:
        async with open_context(settings) as ctx:
            return ctx.node_id

    node_id = asyncio.run(prepare())
    settings.secret("admin_token")
    with suppress(OSError):  # only a convenience, and a container may have no data folder
        settings.url_file.write_text(_url({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port) + "\n")
    token = "BROKER_ADMIN_TOKEN" if settings.admin_token else settings.secret_file("admin_token")
    print(f"Broker {node_id} is starting at {address}. The admin token is in {token}.", flush=True)
    uvicorn.run(
        "api.worker:create",
        factory=True,
        host=host,
        port=port,
        workers=workers,
        log_config=None,
        access_log=False,
        server_header=False,
        # Longer than a buyer keeps an idle connection, so that none is closed under a request.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        timeout_worker_healthcheck=60,
    )


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _require_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise SetupError(
            f"Cannot listen on {host}:{port}: {reason}. Choose another --host or --port."
        ) from None

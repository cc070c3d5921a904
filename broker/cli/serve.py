"""`broker serve`."""

import os
import socket
import ssl
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from broker.addresses import cannot_listen
from broker.errors import SetupError

SHUTDOWN_SECONDS = 20


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8080,
    workers: Annotated[int, typer.Option(min=1, help="Server processes.")] = 1,
    tls_cert: Annotated[
        str | None, typer.Option(metavar="FILE", help="Serve HTTPS, with this PEM certificate and its chain.")
    ] = None,
    tls_key: Annotated[
        str | None, typer.Option(metavar="FILE", help="Its PEM key, if that is in another file.")
    ] = None,
) -> None:
    """Migrate the database, then serve REST and REAR and run the background work."""
    import asyncio

    import uvicorn

    from broker import tls
    from broker.context import open_context
    from broker.settings import Settings

    # Workers read their settings from the environment.
    flags = {"BROKER_TLS_CERT": tls_cert, "BROKER_TLS_KEY": tls_key}
    os.environ.update({name: file for name, file in flags.items() if file})
    settings = Settings.load()
    cert, key = settings.tls_cert, settings.tls_key
    if cert:
        tls.load(cert, key)
    elif key or tls_cert == "":  # as from a script's unset variable, which must not mean plain HTTP
        raise SetupError("TLS needs a certificate. Give its file as --tls-cert.")
    address = _url(settings.scheme, host, port)
    os.environ["BROKER_PUBLIC_URL"] = os.environ.get("BROKER_PUBLIC_URL") or address
    _require_free(host, port)

    async def prepare() -> str:
        async with open_context(settings) as ctx:
            return ctx.node_id

    node_id = asyncio.run(prepare())
    settings.secret("admin_token")
    with suppress(OSError):  # only a convenience, and a container may have no data folder
        nearby = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        settings.url_file.write_text(_url(settings.scheme, nearby, port) + "\n")
        if cert:
            settings.cert_path_file.write_bytes(bytes(cert.absolute()))
    token = "BROKER_ADMIN_TOKEN" if settings.admin_token else settings.secret_file("admin_token")
    print(f"Broker {node_id} is starting at {address}. The admin token is in {token}.", flush=True)
    uvicorn.run(
        "api.worker:create",
        factory=True,
        host=host,
        port=port,
        workers=workers,
        ssl_context_factory=partial(_tls_context, cert, key) if cert else None,
        log_config=None,
        access_log=False,
        server_header=False,
        # Longer than a buyer keeps an idle connection, so that none is closed under a request.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        timeout_worker_healthcheck=60,
    )


def _tls_context(cert: Path, key: Path | None, *_: object) -> ssl.SSLContext:
    """Runs in each worker, since a context cannot be handed to another process."""
    from broker import tls

    return tls.renewing(cert, key)


def _url(scheme: str, host: str, port: int) -> str:
    return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"


def _require_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise cannot_listen(host, port, error, "--host or --port") from None

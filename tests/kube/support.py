"""Kubeconfigs, an exec plugin and a proxy for the tests of the Kubernetes client."""

import asyncio
import base64
import contextlib
import json
from dataclasses import dataclass
from urllib.parse import urlsplit

from tests.support.certificates import Certificate
from tests.support.cluster import ControlPlane


@dataclass
class ApiServer:
    plane: ControlPlane
    authority: str
    token: str
    """The token of the user `admin`."""
    client_ca: Certificate

    def kubeconfig(self, user=None, **cluster):
        """Return the admin's kubeconfig, with another user entry or other cluster fields."""
        fields = {"server": self.plane.url, "certificate_authority_data": encoded(self.authority)}
        return kubeconfig({"token": self.token} if user is None else user, **fields | cluster)


def kubeconfig(user, name="test", **cluster):
    fields = {key.replace("_", "-"): value for key, value in cluster.items() if value is not None}
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": name, "cluster": fields}],
        "users": [{"name": name, "user": user}],
        "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
        "current-context": name,
    }


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def exec_plugin(folder, version="v1", **status):
    """Write a plugin that prints `status` and saves its input. Return the user entry that runs it."""
    api_version = f"client.authentication.k8s.io/{version}"
    output = {"apiVersion": api_version, "kind": "ExecCredential", "status": status}
    (folder / "output.json").write_text(json.dumps(output))
    plugin = folder / "plugin"
    plugin.write_text(
        '#!/bin/sh\nprintf %s "$KUBERNETES_EXEC_INFO" >"$FOLDER/input.json"\ncat "$FOLDER/$1"\n'
    )
    plugin.chmod(0o700)
    return {
        "exec": {
            "apiVersion": api_version,
            "command": str(plugin),
            "args": ["output.json"],
            "env": [{"name": "FOLDER", "value": str(folder)}],
            "interactiveMode": "Never",
            "provideClusterInfo": True,
        }
    }


@contextlib.asynccontextmanager
async def connect_proxy(target):
    """Serve an HTTP proxy that tunnels every CONNECT to `target`. Yield its address and the requests."""
    requests, tunnels = [], set()

    async def copy(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(ConnectionError):
            while data := await reader.read(65536):
                writer.write(data)

    async def tunnel(reader, writer):
        tunnels.add(asyncio.current_task())
        with contextlib.suppress(asyncio.CancelledError):
            requests.append((await reader.readuntil(b"\r\n\r\n")).decode())
            from_target, to_target = await asyncio.open_connection("127.0.0.1", urlsplit(target).port)
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            await asyncio.gather(copy(reader, to_target), copy(from_target, writer))

    async with await asyncio.start_server(tunnel, "127.0.0.1", 0) as listener:
        try:
            yield f"127.0.0.1:{listener.sockets[0].getsockname()[1]}", requests
        finally:
            for task in tunnels:
                task.cancel()

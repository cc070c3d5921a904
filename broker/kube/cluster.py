"""A Kubernetes API server, spoken to in plain dicts. lightkube reads the kubeconfig and authenticates."""

import asyncio
import base64
import os
import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx2
import orjson
import yaml
from lightkube import ConfigError, KubeConfig, SingleConfig
from lightkube.config.client_adapter import AsyncClient, ConnectionParams, verify_cluster
from lightkube.config.models import User

from broker.base.errors import SetupError
from broker.base.names import printable

Object = dict[str, Any]

MANAGER = "broker"
"""The field manager of everything that we apply."""
_CONCURRENT_CALLS = 16


class Resource(NamedTuple):
    api_version: str
    kind: str
    plural: str

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    def path(
        self, namespace: str | None = None, name: str | None = None, subresource: str | None = None
    ) -> str:
        steps = [*(["namespaces", namespace] if namespace else []), self.plural, name, subresource]
        inside = "/".join(quote(step, safe="") for step in steps if step)
        return f"/{'apis' if self.group else 'api'}/{self.api_version}/{inside}"

    def named(self, name: str, namespace: str | None = None, **metadata: Any) -> Object:
        """The head of a manifest."""
        metadata = {"name": name, **({"namespace": namespace} if namespace else {}), **metadata}
        return {"apiVersion": self.api_version, "kind": self.kind, "metadata": metadata}


class ClusterError(Exception):
    """The API server refused, or with status 0, could not be reached."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Cluster:
    def __init__(self, config: SingleConfig, http: httpx2.AsyncClient) -> None:
        self.config, self._http = config, http
        self._turns = asyncio.Semaphore(_CONCURRENT_CALLS)

    @property
    def server(self) -> str:
        return self.config.cluster.server

    def certificate_authority(self) -> str:
        """Return the PEM certificates that the kubeconfig trusts, or "" if it uses the system's."""
        own = self.config.cluster
        if own.certificate_auth_data:
            return base64.b64decode(own.certificate_auth_data).decode()
        return Path(self.config.abs_file(own.certificate_auth)).read_text() if own.certificate_auth else ""

    async def get(self, resource: Resource, name: str, namespace: str | None = None) -> Object | None:
        return await self._unless_gone("GET", resource.path(namespace, name))

    async def list(
        self, resource: Resource, namespace: str | None = None, *, labels: str = "", fields: str = ""
    ) -> list[Object]:
        """In one namespace, or with None, in all."""
        query = {"labelSelector": labels, "fieldSelector": fields, "limit": "500"}
        items: list[Object] = []
        while True:
            page = await self.call("GET", resource.path(namespace), query=query)
            items += page["items"] or []
            if not page["metadata"].get("continue"):
                return items
            query["continue"] = page["metadata"]["continue"]

    async def apply(self, resource: Resource, manifest: Object, *, dry_run: bool = False) -> Object:
        """Server-side apply, which takes over the fields that the manifest sets and leaves all others."""
        path = resource.path(manifest["metadata"].get("namespace"), manifest["metadata"]["name"])
        query = {"fieldManager": MANAGER, "force": "true", "dryRun": "All" if dry_run else ""}
        return await self.call("PATCH", path, manifest, query, "application/apply-patch+yaml")

    async def create(
        self,
        resource: Resource,
        body: Object,
        namespace: str | None = None,
        name: str | None = None,
        subresource: str | None = None,
    ) -> Object:
        return await self.call(
            "POST", resource.path(namespace, name, subresource), body, {"fieldManager": MANAGER}
        )

    async def patch(
        self,
        resource: Resource,
        name: str,
        namespace: str | None,
        patch: Any,
        *,
        subresource: str | None = None,
    ) -> Object | None:
        """A dict is a merge patch, and a list is a JSON patch. None if the object is gone."""
        media_type = f"application/{'merge' if isinstance(patch, dict) else 'json'}-patch+json"
        path = resource.path(namespace, name, subresource)
        return await self._unless_gone("PATCH", path, patch, {"fieldManager": MANAGER}, media_type)

    async def delete(self, resource: Resource, name: str, namespace: str | None = None) -> None:
        await self._unless_gone("DELETE", resource.path(namespace, name), {"propagationPolicy": "Background"})

    async def call(
        self,
        method: str,
        path: str,
        body: Any = None,
        query: Mapping[str, str] | None = None,
        media_type: str = "application/json",
    ) -> Object:
        content = None if body is None else orjson.dumps(body)
        params = {name: value for name, value in (query or {}).items() if value}
        try:
            async with self._turns:
                reply = await self._http.request(
                    method, path, params=params, content=content, headers={"Content-Type": media_type}
                )
        except (httpx2.HTTPError, ConfigError, OSError) as error:
            cause = printable(str(error) or type(error).__name__)
            raise ClusterError(0, f"cannot reach {self.config.cluster.server}: {cause}") from None
        try:
            document = dict(orjson.loads(reply.content))
        except (ValueError, TypeError):
            raise ClusterError(reply.status_code, f"the API server answered {reply.status_code}") from None
        if not reply.is_success:
            raise ClusterError(reply.status_code, printable(str(document.get("message"))[:1000]))
        return document

    async def credentials(self) -> tuple[dict[str, str], ssl.SSLContext | bool]:
        """The headers and the TLS settings with which this client gets in, for another client to use."""
        sent = (await self._http.get("/version")).request.headers
        headers = {"Authorization": sent["authorization"]} if "authorization" in sent else {}
        return headers, verify_cluster(self.config.cluster, self.config.user or User(), self.config.abs_file)

    async def _unless_gone(self, *call: Any) -> Object | None:
        try:
            return await self.call(*call)
        except ClusterError as error:
            if error.status == 404:
                return None
            raise


@asynccontextmanager
async def connect(kubeconfig: Object | None = None, *, seconds: float = 15) -> AsyncIterator[Cluster]:
    """Connect with a kubeconfig that the caller has vetted, or else by KUBECONFIG or as a pod."""
    try:
        config = (KubeConfig.from_dict(kubeconfig) if kubeconfig else _own_kubeconfig()).get()
        if config is None:
            raise ConfigError("it has no current context")
        http = AsyncClient(config, ConnectionParams(timeout=httpx2.Timeout(seconds)))
    except (ConfigError, OSError, KeyError, TypeError, ValueError, AssertionError, yaml.YAMLError) as error:
        hint = "" if kubeconfig else " Set KUBECONFIG, or run this inside the cluster."
        cause = "it is not YAML" if isinstance(error, yaml.YAMLError) else str(error)[:200]
        raise SetupError(f"Cannot use the kubeconfig: {cause}.{hint}") from None
    async with http:
        yield Cluster(config, http)


def _own_kubeconfig() -> KubeConfig:
    """As in kubectl, KUBECONFIG wins over a service account. lightkube alone would take the latter."""
    paths = [path for path in os.environ.get("KUBECONFIG", "").split(os.pathsep) if path]
    return KubeConfig.from_file(paths[0]) if paths else KubeConfig.from_env()

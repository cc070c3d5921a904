"""Keeps a namespace's objects as they were applied, and writes nothing while they are.

Values are never compared, since the API server adds defaults and respells quantities. Its record of who
owns which field is: when someone else changes or removes a field that we set, it stops being ours. An
object's mark stands for its manifest and for the fields that were ours once it was applied.
"""

import json

from broker.allocation.namespace import templates, tenancy
from broker.db.vault import Vault
from broker.kube.cluster import MANAGER, Cluster, ClusterError, Object, Resource

_OURS = (tenancy.NAMESPACE, tenancy.QUOTA, tenancy.LIMIT_RANGE, tenancy.BINDING, tenancy.EVENT)
_RESOURCES = {resource.kind: resource for resource in (*_OURS, *templates.KINDS.values())}
_NEVER_PRUNED = ("PersistentVolumeClaim",)
"""A buyer's data outlives a change of the templates."""


class Rejected(ClusterError):
    """The object itself is at fault, so trying again will not help."""

    def __init__(self, what: str, error: ClusterError) -> None:
        super().__init__(error.status, str(error))
        self.what = what


class Upkeep:
    """One pass over one namespace."""

    def __init__(self, cluster: Cluster, vault: Vault, namespace: str, marks: dict[str, str]) -> None:
        self._cluster, self._vault, self._namespace = cluster, vault, namespace
        self._wanted: set[str] = set()
        self.marks = dict(marks)
        self.written: list[str] = []
        """What had been applied before, and needed it again."""

    async def ensure(self, manifests: list[Object]) -> list[Object]:
        """In order, and returns the objects as they are in the cluster."""
        return [await self._ensure(manifest) for manifest in manifests]

    async def prune(self) -> None:
        """Delete what an earlier pass applied and this one has not asked for."""
        for key in self.marks.keys() - self._wanted:
            kind, _, name = key.partition("/")
            if kind not in _NEVER_PRUNED:
                await self._cluster.delete(_RESOURCES[kind], name, self._namespace)
            del self.marks[key]

    async def _ensure(self, manifest: Object) -> Object:
        resource, name = _RESOURCES[manifest["kind"]], manifest["metadata"]["name"]
        key, namespace = f"{resource.kind}/{name}", self._scope(resource)
        self._wanted.add(key)
        live = await self._cluster.get(resource, name, namespace)
        if live and self.marks.get(key) == self._mark(manifest, live):
            return live
        placed = manifest | {
            "metadata": manifest["metadata"] | ({"namespace": namespace} if namespace else {})
        }
        try:
            live = await self._cluster.apply(resource, placed)
        except ClusterError as error:
            # Server-side apply answers 500 for a field that is unknown or of the wrong type.
            is_malformed = error.status in (400, 413, 422) or "typed patch" in str(error)
            raise Rejected(key, error) if is_malformed else error from None
        if key in self.marks and resource != tenancy.EVENT:  # the cluster itself drops old events
            self.written.append(key)
        self.marks[key] = self._mark(manifest, live)
        return live

    def _scope(self, resource: Resource) -> str | None:
        return None if resource == tenancy.NAMESPACE else self._namespace

    def _mark(self, manifest: Object, live: Object) -> str:
        managers = live["metadata"].get("managedFields", [])
        owned = [entry.get("fieldsV1") for entry in managers if entry["manager"] == MANAGER]
        return self._vault.fingerprint(json.dumps([manifest, owned], sort_keys=True).encode())

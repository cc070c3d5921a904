"""A fake kubelet that runs each pod of a namespace as a process, probes it, and reports its status."""

import asyncio
import base64
import contextlib
import re

import aiohttp
import yaml

from broker.kube import cluster
from broker.kube.cluster import Resource
from tests.deployment.containers import Container
from tests.support.waiting import free_port

PODS = Resource("v1", "Pod", "pods")
SECRETS = Resource("v1", "Secret", "secrets")


class Pod:
    def __init__(self, body):
        self.body, self.name = body, body["metadata"]["name"]
        (self.spec,) = body["spec"]["containers"]
        self.port, self.is_deleted = free_port(), False

    @property
    def url(self):
        return f"{self.spec['readinessProbe']['httpGet']['scheme'].lower()}://127.0.0.1:{self.port}"

    async def passes(self, probe):
        wanted = self.spec[probe]["httpGet"]
        assert wanted["port"] in [port["name"] for port in self.spec["ports"]]
        url = f"{wanted['scheme'].lower()}://127.0.0.1:{self.port}{wanted['path']}"
        with contextlib.suppress(aiohttp.ClientError):
            async with (
                aiohttp.ClientSession() as http,
                http.get(url, ssl=False) as reply,
            ):  # as a kubelet does
                return reply.status == 200


class Kubelet:
    def __init__(self, plane, namespace, folder):
        self._plane, self._namespace, self._folder = plane, namespace, folder
        self.pods = {}
        """Every pod that it has seen, in order of appearance."""

    def running(self, component):
        return [pod for pod in self.pods.values() if pod.spec["name"] == component and not pod.is_deleted]

    @contextlib.asynccontextmanager
    async def serving(self):
        config = yaml.safe_load(self._plane.kubeconfig.read_text())
        async with cluster.connect(config) as self._api, asyncio.TaskGroup() as tasks:
            watching = tasks.create_task(self._watch(tasks))
            yield self
            watching.cancel()
            for pod in self.pods.values():
                pod.is_deleted = True

    async def _watch(self, tasks):
        while True:
            bodies = {body["metadata"]["name"]: body for body in await self._api.list(PODS, self._namespace)}
            for name in bodies.keys() - self.pods.keys():
                self.pods[name] = Pod(bodies[name])
                tasks.create_task(self._run(self.pods[name]))
            for name in self.pods.keys() - bodies.keys():
                self.pods[name].is_deleted = True
            await asyncio.sleep(0.2)

    async def _run(self, pod):
        pod.container = await self._prepare(pod)
        pod.container.start()
        try:
            is_ready = False
            while not pod.is_deleted and pod.container.process.poll() is None:
                if not is_ready and "readinessProbe" in pod.spec and await self._is_ready(pod):
                    is_ready = True
                    await self._report(pod, "Running", conditions=[{"type": "Ready", "status": "True"}])
                await asyncio.sleep(0.1)
            if not pod.is_deleted:
                assert pod.body["spec"]["restartPolicy"] == "Never", pod.container.log.read_text()
                await self._report(pod, "Failed" if pod.container.process.returncode else "Succeeded")
        finally:
            await pod.container.stop()

    async def _is_ready(self, pod):
        return all([await pod.passes(f"{kind}Probe") for kind in ("startup", "liveness", "readiness")])

    def _report(self, pod, phase, **status):
        patch = {"status": {"phase": phase, **status}}
        return self._api.patch(PODS, pod.name, self._namespace, patch, subresource="status")

    async def _prepare(self, pod):
        folder, spec = self._folder / pod.name, pod.body["spec"]
        substitutions = {str(port["containerPort"]): pod.port for port in pod.spec.get("ports", ())}
        variables, mounts = {}, {}
        volumes = {volume["name"]: volume for volume in spec["volumes"]}
        for mount in pod.spec["volumeMounts"]:
            volume, path = volumes[mount["name"]], folder / mount["name"]
            path.mkdir(parents=True)
            if "secret" in volume:
                mounts[mount["mountPath"]] = str(path)
                for key, value in (await self._secret(volume["secret"]["secretName"])).items():
                    (path / key).write_text(value)
            elif "projected" in volume:  # the API server adds it to a pod that gets its account's token
                token = await self._plane.kubectl(
                    "create", "token", spec["serviceAccountName"], "-n", self._namespace
                )
                variables["KUBECONFIG"] = str(self._plane.kubectl_as(token.stdout.strip()).kubeconfig)
            elif mount["mountPath"] == "/tmp":
                variables["TMPDIR"] = str(path)
        for entry in pod.spec["env"]:
            if source := entry.get("valueFrom", {}).get("secretKeyRef"):
                secret = await self._secret(source["name"])
                if source["key"] in secret or not source.get("optional"):
                    variables[entry["name"]] = secret[source["key"]]
            else:
                value = entry.get("value", "").replace("$$", "$")
                for path, here in mounts.items():
                    value = re.sub(f"^{path}", here, value)
                variables[entry["name"]] = value
        return Container(folder, pod.spec["args"], variables, substitutions)

    async def _secret(self, name):
        data = (await self._api.get(SECRETS, name, self._namespace))["data"]
        return {key: base64.b64decode(value).decode() for key, value in data.items()}

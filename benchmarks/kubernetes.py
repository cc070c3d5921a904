"""Measures the time until Reservation CRs are Ready, singly and 1,000 at once, against bare kopf."""

import asyncio
import itertools
import os
import subprocess
import sys
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

import aiohttp
import orjson
import yaml

from benchmarks.bench import Bench, Target, add_flavors, times
from benchmarks.load import CONNECTIONS, Sample, timed
from broker.kube.kubeconfig import Kubeconfig
from broker.operator.kinds.reservation_types import KIND
from tests.support import operator
from tests.support.cluster import ControlPlane
from tests.support.operator import OperatorProcess, manifest

BURST = 1000
_numbers = itertools.count()


class Reservations:
    """Creates Reservations in one namespace, and watches for each to become Ready."""

    def __init__(self, http: aiohttp.ClientSession, name: str) -> None:
        self._http, self._name, self._path = http, name, KIND.resource.path(name)
        self._ready: dict[str, asyncio.Future[None]] = {}
        self._connections = asyncio.Semaphore(CONNECTIONS)

    async def watch(self) -> None:
        """List and then watch, as an informer does. The list is repeated only if the watch has expired."""
        while True:
            async with self._http.get(self._path, raise_for_status=True) as reply:
                listed = orjson.loads(await reply.read())
            for body in listed["items"]:
                self._observe(body)
            await self._watch_until_expired(listed["metadata"]["resourceVersion"])

    async def _watch_until_expired(self, version: str) -> None:
        """Resume whenever the API server closes the watch, as it does to one that falls behind a burst."""
        while True:
            query = {"watch": "true", "resourceVersion": version}
            with suppress(aiohttp.ClientPayloadError, aiohttp.ServerDisconnectedError):
                async with self._http.get(self._path, params=query, raise_for_status=True) as stream:
                    async for line in stream.content:
                        event = orjson.loads(line)
                        body = event["object"]
                        if event["type"] == "ERROR":
                            if body["code"] == HTTPStatus.GONE:
                                return
                            raise RuntimeError(f"The watch failed: {body['message']}")
                        version = body["metadata"]["resourceVersion"]
                        self._observe(body)

    def _observe(self, body: dict[str, Any]) -> None:
        conditions = body.get("status", {}).get("conditions", ())
        is_ready = any(c["type"] == "Ready" and c["status"] == "True" for c in conditions)
        if is_ready and (waiting := self._ready.pop(body["metadata"]["name"], None)):
            waiting.set_result(None)

    async def reserve(self) -> None:
        number = next(_numbers)
        ready = self._ready[f"r{number}"] = asyncio.get_running_loop().create_future()
        spec = {"peeringCandidate": {"name": f"local.f{number % 100}"}, "configuration": {"data": {"cpu": 1}}}
        body = manifest("Reservation", f"r{number}", self._name, holdSeconds=3600, **spec)
        async with self._connections, self._http.post(self._path, json=body) as reply:
            reply.raise_for_status()
        await asyncio.wait_for(ready, 600)


async def measure(bench: Bench) -> None:
    broker = await bench.broker("operated")
    await add_flavors(broker, 100, scale=1000)
    await broker.stop()
    with ControlPlane(measured=True) as plane:
        await operator.install(plane)
        singles: dict[str, list[Sample]] = {"bare": [], "ours": []}

        async def burst(side: str) -> Sample:
            async with _served(plane, broker.settings if side == "ours" else None) as namespace:
                await timed(namespace.reserve, 3)
                seconds = []
                for _ in range(30):
                    await asyncio.sleep(0.1)  # one at a time, each on a quiet system
                    seconds.append((await timed(namespace.reserve)).median_ms / 1000)
                singles[side].append(Sample.of(seconds))
                started = time.perf_counter()
                await asyncio.gather(*(namespace.reserve() for _ in range(BURST)))
                return Sample.of([time.perf_counter() - started])

        async def single(side: str) -> Sample:
            return singles[side].pop()

        samples = await bench.alternate(
            {
                "Bare kopf, 1,000": partial(burst, "bare"),
                "Bare kopf, one": partial(single, "bare"),
                "Operator, 1,000": partial(burst, "ours"),
                "Operator, one": partial(single, "ours"),
            }
        )
    for count in ("one", "1,000"):
        ratio = times(samples[f"Operator, {count}"], samples[f"Bare kopf, {count}"])
        bench.targets.append(Target(f"Reservation CRs to Ready, {count}, to bare kopf", ratio, at_most=5))


@asynccontextmanager
async def _served(plane: ControlPlane, settings: dict[str, object] | None) -> AsyncIterator[Reservations]:
    """Yield a new namespace that the operator serves, or the bare handler if there are no settings."""
    name = f"bench-{next(_numbers)}"
    await plane.kubectl.apply(operator.namespace(name))
    async with AsyncExitStack() as stack:
        if settings:
            await stack.enter_async_context(OperatorProcess(plane, settings, namespaces=[name]))
        else:
            command = [sys.executable, "-m", "kopf", "run", "--standalone", "--quiet", "-n", name]
            variables = os.environ | {"KUBECONFIG": str(plane.kubeconfig)}
            bare = stack.enter_context(
                subprocess.Popen([*command, Path(__file__).with_name("bare_kopf.py")], env=variables)
            )
            stack.callback(bare.kill)
        admin = await Kubeconfig.load(yaml.safe_load(plane.kubeconfig.read_text()))
        headers = {"Authorization": (await admin.credentials()).authorization or ""}
        connector, timeout = aiohttp.TCPConnector(ssl=admin.tls), aiohttp.ClientTimeout()
        http = await stack.enter_async_context(
            aiohttp.ClientSession(plane.url, headers=headers, connector=connector, timeout=timeout)
        )
        namespace = Reservations(http, name)
        # In a task group, a watch that fails ends the measurement instead of leaving it waiting.
        tasks = await stack.enter_async_context(asyncio.TaskGroup())
        stack.callback(tasks.create_task(namespace.watch()).cancel)
        yield namespace

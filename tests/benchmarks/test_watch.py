"""The CR benchmark's watch, against a scripted API server, since a real one cannot be made to close it."""

import asyncio
import json

import aiohttp
import pytest
from aiohttp import web

from benchmarks.kubernetes import Reservations
from tests.support.servers import never_respond

READY = {"conditions": [{"type": "Ready", "status": "True"}]}


class ApiServer:
    """It ends the first watch after one event. The Reservation becomes Ready while nobody is watching."""

    def __init__(self, ending):
        self.watched_from = []
        self._ending, self._name = ending, asyncio.get_running_loop().create_future()

    async def handle(self, request):
        if request.method == "POST":
            self._name.set_result((await request.json())["metadata"]["name"])
            return web.json_response({}, status=201)
        if "watch" not in request.query:
            version, items = ("3", [await self._object("3", READY)]) if self.watched_from else ("1", [])
            return web.json_response({"metadata": {"resourceVersion": version}, "items": items})
        self.watched_from.append(version := request.query["resourceVersion"])
        stream = web.StreamResponse()
        await stream.prepare(request)

        def send(type, body):
            return stream.write(json.dumps({"type": type, "object": body}).encode() + b"\n")

        if version == "1":
            await send("ADDED", await self._object("2", {}))
            if self._ending == "expired":
                await send("ERROR", {"kind": "Status", "status": "Failure", "code": 410})
            return stream
        if version == "2":
            await send("MODIFIED", await self._object("3", READY))
        return await never_respond(request)

    async def _object(self, version, status):
        return {"metadata": {"name": await self._name, "resourceVersion": version}, "status": status}


@pytest.mark.parametrize("ending", ["closed", "expired"])
async def test_a_reservation_is_seen_to_be_ready_after_the_watch_has_ended(serve, ending):
    server = ApiServer(ending)
    async with aiohttp.ClientSession(await serve(server.handle)) as http, asyncio.TaskGroup() as tasks:
        reservations = Reservations(http, "bench")
        watch = tasks.create_task(reservations.watch())
        await asyncio.wait_for(reservations.reserve(), 30)
        watch.cancel()
    assert ("2" in server.watched_from) == (ending != "expired")

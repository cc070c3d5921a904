"""The operator learns at once that its watches have ended."""

import asyncio
import threading
from contextlib import suppress

import kopf
import pytest
from aiohttp import test_utils, web

from broker.kube.cluster import Resource
from broker.operator import informer


async def test_a_failure_is_raised_although_kopf_cannot_stop(monkeypatch):
    """After a CRD is deleted, kopf's other watchers may never end. The operator must restart them anyway."""
    may_end, tasks = threading.Event(), []

    async def ignore_cancellation():
        while not may_end.is_set():
            with suppress(asyncio.CancelledError):
                await asyncio.sleep(0.05)

    async def login(*_, **__):
        tasks.append(asyncio.create_task(ignore_cancellation()))
        return kopf.ConnectionInfo(server=str(empty_server.make_url("")))

    monkeypatch.setattr(informer, "login", login)
    watch = informer.Watch(Resource("v1", "Namespace", "namespaces"), lambda *_: None)
    try:
        async with test_utils.TestServer(web.Application()) as empty_server, asyncio.timeout(20):
            with pytest.raises(Exception, match="Not Found"):
                await informer.watch(None, [watch], ())
    finally:
        may_end.set()
        for thread in threading.enumerate():
            if thread.name == "kopf":
                await asyncio.to_thread(thread.join, 20)

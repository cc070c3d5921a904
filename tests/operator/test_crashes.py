"""The operator recovers from being killed, from SIGTERM and from a full disk."""

import asyncio
import json
import math
import resource
import sqlite3
from contextlib import AsyncExitStack, closing

import pytest

from tests.support.operator import ready
from tests.support.servers import Proxy, serving
from tests.support.waiting import eventually

pytestmark = pytest.mark.asyncio(loop_scope="module")

RESERVE, PURCHASE = "POST /api/v2/reservations", "/purchase"


def blocking(plural, name):
    """An admission policy that stops the operator's writes to one object."""
    head = {
        "apiVersion": "admissionregistration.k8s.io/v1",
        "metadata": {"name": name, "labels": {"test": "block"}},
    }
    rule = {
        "apiGroups": ["reservation.fluidos.eu"],
        "apiVersions": ["*"],
        "operations": ["UPDATE"],
        "resources": [plural],
    }
    policy = {
        "matchConstraints": {"resourceRules": [rule]},
        "validations": [{"expression": f"object.metadata.name != '{name}'"}],
    }
    return (
        {**head, "kind": "ValidatingAdmissionPolicy", "spec": policy},
        {
            **head,
            "kind": "ValidatingAdmissionPolicyBinding",
            "spec": {"policyName": name, "validationActions": ["Deny"]},
        },
    )


async def test_killing_the_operator_at_any_step_leaves_one_hold(operated, plane):
    """Each Reservation is blocked at a different step when the operator is killed."""
    broker, seller = operated.broker, await operated.brokers.start("seller")
    faults = {
        "reserve-unsent": ("lose_request", RESERVE),
        "reserve-unanswered": ("lose_reply", RESERVE),
        "purchase-unsent": ("lose_request", PURCHASE),
        "purchase-unanswered": ("lose_reply", PURCHASE),
    }
    steps = ["before-finalizer", *faults, "before-status", "before-claim"]
    await operated.kubectl.apply(
        *blocking("reservations", "before-finalizer"), *blocking("reservations/status", "before-status")
    )
    async with AsyncExitStack() as servers:
        proxies = {}
        for step in steps:
            await seller.offer(step)
            proxy = proxies[step] = Proxy(broker.http, seller)
            proxy.url = await servers.enter_async_context(serving(proxy.handle))
            await broker.buy_from(seller, step, via=proxy)
        await broker.discover()
        await broker.stop()

        def reserve(step):
            return operated.reserve(step, f"{step}.{step}", data={"cpu": 1}, purchase=True)

        for step, (lose, request) in faults.items():
            getattr(proxies[step], lose)(request, times=math.inf)
            await reserve(step)
            await operated.until("WaitingForSeller", "res", step)
        await reserve("before-finalizer")
        await reserve("before-status")
        await eventually(lambda: any("before-status/status" in write for write in plane.writes()))
        with closing(sqlite3.connect(broker.settings["data_dir"] / "broker.db", timeout=30)) as database:
            database.execute("BEGIN IMMEDIATE")
            await reserve("before-claim")
            await operated.until(lambda cr: cr["metadata"]["finalizers"], "res", "before-claim")
            operated.operator.kill()
        stuck = {cr["metadata"]["name"]: cr for cr in (await operated.get("res"))["items"]}
        assert "finalizers" not in stuck["before-finalizer"]["metadata"]
        assert [step for step in steps if ready(stuck[step])] == list(faults)

        await operated.kubectl(
            "delete", "validatingadmissionpolicy,validatingadmissionpolicybinding", "-l", "test=block"
        )
        for proxy in proxies.values():
            proxy.heal()
        await operated.operator.start()
        for step in steps:
            await operated.until("Purchased", "res", step)
            assert (await seller.free(step))["cpu"] == "7"
        await broker.start()
        for side in (broker, seller):
            assert sorted(contract["flavor"] for contract in await side.items("/v1/contracts")) == sorted(
                steps
            )
        assert len(await broker.items("/v1/reservations")) == len(steps)


async def test_sigterm_lets_a_running_reconciliation_finish(operated):
    seller, asked, may_answer = await operated.brokers.start("patient"), asyncio.Event(), asyncio.Event()
    proxy = Proxy(seller.http, seller)

    async def held_up(request):
        if request.path.endswith(PURCHASE):
            asked.set()
            await may_answer.wait()
        return await proxy.handle(request)

    async def is_stopping():
        return await operated.operator.probe("/readyz") == (503, "Stopping\n")

    async with serving(held_up) as proxy.url:
        await seller.offer("pool")
        await operated.broker.buy_from(seller, via=proxy)
        await operated.broker.post("/v1/peers/patient/test")
        await operated.reserve("at-sigterm", "patient.pool", data={"cpu": 1}, purchase=True)
        await asked.wait()
        operated.operator.process.terminate()
        await eventually(is_stopping)
        may_answer.set()
        assert await asyncio.to_thread(operated.operator.process.wait, 30) == 0
    assert ready(await operated.get("res", "at-sigterm"))["reason"] == "Purchased"
    await operated.operator.start()


async def test_a_full_disk_makes_the_operator_unready_until_there_is_space(operated):
    async def is_unready():
        status, text = await operated.operator.probe("/readyz")
        return status == 503 and "disk is full" in text

    await operated.broker.offer("waiting")
    pid = operated.operator.process.pid
    unlimited = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, unlimited[1]))
    try:
        await operated.reserve("on-a-full-disk", "local.waiting")
        await eventually(is_unready)
    finally:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, unlimited)
    await operated.until("Held", "res", "on-a-full-disk")
    await eventually(operated.operator.is_ready)


async def test_crs_deleted_without_their_finalizer_release_a_hold_and_flag_a_contract(operated):
    await operated.broker.offer("pool")
    await operated.reserve("hold", "local.pool", data={"cpu": 1})
    await operated.reserve("contract", "local.pool", data={"cpu": 2}, purchase=True)
    await operated.reserve("with-finalizer", "local.pool", data={"cpu": 4}, purchase=True)
    hold = (await operated.until("Held", "res", "hold"))["status"]["id"]
    contract = (await operated.until("Purchased", "res", "contract"))["status"]["contract"]["name"]
    await operated.until("Purchased", "res", "with-finalizer")
    operated.operator.kill()
    for name in ("hold", "contract"):
        await operated.run(
            "patch", "res", name, "--type=merge", "-p", json.dumps({"metadata": {"finalizers": None}})
        )
    await operated.run("delete", "res", "hold", "contract", "with-finalizer", "--wait=false")
    await operated.operator.start()

    await operated.broker.until(f"/v1/reservations/{hold}", phase="Released")
    (event,) = await eventually(
        lambda: operated.broker.items(f"/v1/events?subject={hold}&type=reservation.orphaned")
    )
    assert f"{operated.home}/hold vanished" in event["detail"]
    (flagged,) = await eventually(lambda: operated.broker.items("/v1/contracts?flagged=true"))
    assert (flagged["id"], flagged["phase"]) == (contract, "Active")
    await operated.broker.until("/v1/flavors/pool", sold={"cpu": "2", "memory": "8Gi", "pods": 27})

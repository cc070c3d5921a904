"""What a discovery concludes about a peer when a deadline passes."""

import pytest

from tests.support.client import flavor, ids
from tests.support.servers import never_respond
from tests.support.waiting import eventually

pytestmark = pytest.mark.engines("sqlite")


@pytest.fixture
async def slow(buyer, seller, proxy, serve):
    """Put the seller behind a server that never answers a request if `slow.stalls(request)`."""

    async def handle(request):
        return await (never_respond if handle.stalls(request) else proxy.handle)(request)

    handle.stalls, handle.url = lambda _: False, await serve(handle)
    await buyer.buy_from(seller, via=handle)
    return handle


async def test_a_catalogue_that_outlasts_the_deadline_is_used_and_read_to_its_end(
    buyer, seller, slow, monkeypatch
):
    monkeypatch.setattr("api.rear.flavors.MAX_LIMIT", 2)
    await seller.put("/v1/flavors", {"flavors": {name: flavor() for name in "abc"}})
    stalled = []
    slow.stalls = lambda request: "cursor" in request.query and not stalled and not stalled.append(request)
    found = await buyer.post("/v1/discoveries", {"timeoutSeconds": 3})
    assert (found["peers"][0]["outcome"], ids(found["candidates"])[:2]) == (
        "timeout",
        ["seller.a", "seller.b"],
    )
    assert "only 2 flavors within 3 s" in found["peers"][0]["detail"]
    assert (await buyer.get("/v1/peers/seller"))["extensions"]
    await eventually(lambda: buyer.get("/v1/candidates/seller.c"))


async def test_one_users_short_timeout_does_not_make_a_peer_stale_for_everyone(buyer, seller, slow):
    await seller.offer("pool")
    await buyer.discover()
    slow.stalls = lambda _: True
    assert (await buyer.post("/v1/discoveries", {"timeoutSeconds": 0.001}))["peers"][0][
        "outcome"
    ] == "timeout"
    assert (await buyer.get("/v1/candidates/seller.pool"))["stale"] is False


async def test_a_subscription_calls_only_the_peer_that_it_names(buyer, proxy):
    found = await buyer.post("/v1/discoveries", {"selector": {"peer": "Local"}, "subscribe": True})
    await buyer.offer("new")
    await buyer.until(f"/v1/discoveries/{found['id']}", phase="Solved")
    assert proxy.seen == []


async def test_an_overdue_hold_that_no_job_has_expired_does_not_block_a_remote_buyer(
    brokers, broker_without_jobs, clock
):
    await broker_without_jobs.offer("pool")
    buyer = await brokers.start("buyer")
    await buyer.buy_from(broker_without_jobs)
    await buyer.discover()
    held = await broker_without_jobs.reserve("local.pool", holdSeconds=100)
    await buyer.discover()
    await clock.advance_past(held["expiresAt"])
    assert (await buyer.reserve("home.pool"))["phase"] == "Held"

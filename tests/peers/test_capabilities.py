"""A seller advertises what it can do, and the buyer refuses anything else before it calls."""

import pytest
from sqlalchemy import select

from broker.contracts.model import Contract
from broker.peers.model import BASE_CAPABILITIES, Peer
from tests.support.client import at

pytestmark = pytest.mark.engines("sqlite")


@pytest.fixture
def advertise(proxy, monkeypatch):
    """Make the seller's replies list these capabilities, or with None, have no such header."""
    deliver = proxy.deliver

    def advertise(listed):
        async def rewrite(*message):
            reply = await deliver(*message)
            del reply.headers["Broker-Capabilities"]
            reply.headers.update({"Broker-Capabilities": listed} if listed else {})
            return reply

        monkeypatch.setattr(proxy, "deliver", rewrite)

    return advertise


async def test_a_broker_that_lists_no_capabilities_has_the_base_ones(seller, buyer, advertise):
    await seller.offer("pool")
    advertise(None)
    await buyer.discover()
    assert (await buyer.ctx.db.find(Peer, "seller")).capabilities == BASE_CAPABILITIES


async def test_a_capability_that_is_not_listed_is_refused_by_name_with_no_call(
    seller, buyer, proxy, advertise
):
    await seller.offer("pool")
    advertise("release, look-up,concurrent-holds,time-travel")
    await buyer.discover()
    held = await buyer.reserve("seller.pool")
    refusal = await buyer.post(f"{at(held)}/renew", expect=409)
    assert (refusal["code"], refusal["capability"], proxy.count("/renew")) == ("not-supported", "renew", 0)


async def test_a_peer_that_is_added_again_under_its_old_name_is_another_seller(seller, buyer):
    await seller.offer("pool")
    for _ in range(2):
        await buyer.discover()
        await buyer.delete(at(await buyer.reserve("seller.pool", purchase=True)))
        await buyer.delete("/v1/peers/seller")
        await buyer.buy_from(seller)
    first, second = await buyer.ctx.db.all(select(Contract))
    assert (first.peer, second.peer) == ("seller", "seller")
    assert first.seller_id != second.seller_id


async def test_a_seller_without_tenants_is_asked_for_a_handover_with_no_body(
    seller, buyer, proxy, advertise, monkeypatch
):
    """Release 0.1.0 refuses a body on this route."""
    await seller.offer("pool")
    advertise(None)
    await buyer.discover()
    deliver, bodies = proxy.deliver, []

    async def record(method, path, headers, body):
        if method == "POST" and path.endswith("/allocation"):
            bodies.append(body)
        return await deliver(method, path, headers, body)

    monkeypatch.setattr(proxy, "deliver", record)
    bought = await buyer.reserve("seller.pool", purchase=True)
    allocation = await buyer.post("/v1/allocations", {"contract": bought["contract"]}, expect=202)
    await buyer.until(f"/v1/allocations/{allocation['id']}", phase="Failed")  # the seller has no cluster
    assert set(bodies) == {b""}

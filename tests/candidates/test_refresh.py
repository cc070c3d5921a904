"""What a refresh stores, and when one runs without being asked for."""

import pytest
from sqlalchemy import func, select

from broker.candidates.model import PeerFlavorUnitCost
from broker.events.model import Event
from broker.ledger import Pool
from broker.peers.model import Capability, Peer, PeerKind
from tests.support.client import ids
from tests.support.waiting import eventually


async def test_a_refresh_stores_what_the_seller_is_and_whose_pool_it_is(seller, buyer):
    await seller.offer("pool")
    await buyer.discover()
    peer, pool = await buyer.ctx.db.find(Peer, "seller"), await buyer.ctx.db.find(Pool, "seller.pool")
    assert (peer.kind, peer.can(Capability.RENEW), pool.seller_id) == (PeerKind.BROKER, True, peer.seller_id)


async def test_removing_a_peer_removes_the_unit_costs_of_its_flavors(seller, buyer):
    count = select(func.count()).select_from(PeerFlavorUnitCost)
    await seller.offer("pool", price="1")
    await buyer.discover()
    assert await buyer.ctx.db.scalars(count) == [3]
    await buyer.delete("/v1/peers/seller")
    assert await buyer.ctx.db.scalars(count) == [0]


async def test_an_idle_peer_is_checked_in_the_background(brokers, seller):
    buyer = await brokers.start("buyer", peer_check_seconds=0.2)
    await buyer.buy_from(seller)
    await seller.offer("pool")

    async def is_listed():
        return ids(await buyer.items("/v1/candidates")) == ["seller.pool"]

    await eventually(is_listed)


@pytest.mark.engines("sqlite")
async def test_events_hold_the_state_before_and_after(seller, buyer):
    await seller.offer("pool", cpu="4")
    await seller.offer("pool", cpu="8")
    await buyer.discover()
    await seller.delete("/v1/flavors/pool")
    await buyer.put("/v1/rates/USD", {"rate": "0.9"})

    def events(broker, subject):
        return broker.ctx.db.all(select(Event).where(Event.subject == subject).order_by(Event.id))

    cpus = [
        [state and state["capacity"]["cpu"] for state in (e.before, e.after)]
        for e in await events(seller, "pool")
    ]
    assert cpus == [[None, "4"], ["4", "8"], ["8", None]]
    assert [(event.before, event.after) for event in await events(buyer, "USD")] == [(None, {"rate": "0.9"})]
    by_type = {event.type: event for event in await events(buyer, "seller")}
    assert by_type["peer.refreshed"].after["flavors"] == {"new": 1}
    assert by_type["peer.answered"].after["outcome"] == "ok"

"""Calls that stay in the outbox, because their seller does not answer them."""

import asyncio
import logging
import math

import pytest

from broker.peers.model import Peer, PeerKind
from tests.support.client import at
from tests.support.servers import Proxy, never_respond
from tests.support.waiting import eventually, free_port

pytestmark = pytest.mark.engines("sqlite")


async def change_peer(buyer, name, **columns):
    async def work(tx):
        peer = await tx.lock(Peer, name)
        for column, value in columns.items():
            setattr(peer, column, value)

    await buyer.ctx.db.transact(work)


async def test_a_retry_that_cannot_connect_is_not_logged_as_an_answer(seller, buyer, proxy, caplog):
    await seller.offer("pool")
    await buyer.discover()
    caplog.set_level(logging.INFO, "broker")
    proxy.lose_request("POST /api/v2/reservations", times=math.inf)
    pending = await buyer.reserve("seller.pool", expect=202)
    await change_peer(buyer, "seller", url=f"http://127.0.0.1:{free_port()}")

    async def has_been_refused():
        return "connection refused" in (await buyer.get(at(pending)))["message"]

    await eventually(has_been_refused)
    assert [record.levelname for record in caplog.records if record.name.endswith("outbox")] == ["WARNING"]


async def test_a_call_that_its_seller_no_longer_supports_says_so_and_is_kept(seller, buyer, proxy):
    await seller.offer("pool")
    await buyer.discover()
    held = await buyer.reserve("seller.pool")
    proxy.lose_request("DELETE", times=math.inf)
    await buyer.delete(at(held), expect=(200, 202))
    await change_peer(buyer, "seller", kind=PeerKind.FLUIDOS, capabilities=())

    async def says_why():
        return "The release cannot be sent" in (await buyer.get(at(held)))["message"]

    await eventually(says_why)
    proxy.heal()
    await change_peer(buyer, "seller", kind=PeerKind.BROKER)
    await buyer.until(at(held), awaiting=None)
    assert (await seller.free("pool"))["cpu"] == "8"


async def test_a_silent_seller_does_not_delay_the_calls_to_another(
    brokers, seller, proxy, http, serve, clock
):
    buyer = await brokers.start("buyer", peer_timeout_seconds=100)
    silent = Proxy(http, seller)
    silent.url = await serve(silent.handle)
    await seller.offer("pool", cpu="1000", memory="1000Gi", pods=1000)
    await buyer.buy_from(seller, via=proxy)
    await buyer.buy_from(seller, "silent", via=silent)
    await buyer.discover()
    for route in (silent, proxy):
        route.lose_request("POST /api/v2/reservations", times=math.inf)
    await asyncio.gather(*(buyer.reserve("silent.pool", {"cpu": 1}, expect=202) for _ in range(260)))
    await change_peer(buyer, "silent", url=await serve(never_respond))
    await clock.advance(20)

    pending = await buyer.reserve("seller.pool", {"cpu": 1}, expect=202)
    proxy.heal()
    await buyer.until(at(pending), phase="Held")

"""Slow, silent or endless clients and peers block no other request, and are eventually disconnected."""

import asyncio
import contextlib

import pytest
from aiohttp import web

from api import connection, limits
from broker import events
from broker.domain.principal import SYSTEM
from tests.events.test_feed import stream, take
from tests.limits.raw_http import raw_connection, request_head
from tests.support.waiting import eventually

pytestmark = pytest.mark.engines("sqlite")


@pytest.fixture
def short_timeouts(monkeypatch):
    monkeypatch.setattr(connection, "HEADER_SECONDS", 0.2)
    monkeypatch.setattr(limits, "BODY_SECONDS", 0.3)
    monkeypatch.setattr(limits, "IDLE_TIMEOUT_SECONDS", 1.5)


async def fill_event_log(broker):
    """Write more events than fit in the buffers between a broker and its reader."""

    async def work(uow):
        for _ in range(2000):
            events.record(uow, SYSTEM, "test.long", "long", "x" * 4000, before=None, after=None)

    await broker.ctx.db.transact(work)


async def test_a_request_that_stops_arriving_is_answered_408(broker, short_timeouts, caplog):
    async def answer_to(start):
        async with raw_connection(broker, start) as client:
            return (await client.read_to_end())[:12]

    unfinished = request_head(broker, "POST /v1/discoveries", Content_Length=100) + b"{}"
    refused = request_head(broker, "POST /v1/none", Content_Length=100)
    answers = await asyncio.gather(*map(answer_to, [b"", b"GET /healthz HT", unfinished, refused]))
    assert answers == [b"", b"HTTP/1.1 408", b"HTTP/1.1 408", b"HTTP/1.1 404"]
    assert await broker.items("/v1/discoveries") == []
    assert [record for record in caplog.records if record.exc_info] == []


async def test_a_body_may_take_long_and_pause_but_not_drip_or_stop(broker, short_timeouts):
    async def send(*parts, pause=0.02, missing=0):
        parts = [*parts, b'{"flavors": {}}']
        start = request_head(broker, "PUT /v1/flavors", Content_Length=sum(map(len, parts)) + missing)
        async with raw_connection(broker, start) as client:
            answer = asyncio.create_task(client.reply())
            for part in parts:
                client.writer.write(part)
                if (await asyncio.wait([answer], timeout=pause))[0]:
                    break
            return (await answer).status

    much = b" " * 2**19
    honest = send(much, pause=0.5), send(*[b" " * 2**17] * 30)
    dishonest = send(*[b" "] * 1000), send(much * 60, missing=1)
    assert await asyncio.gather(*honest, *dishonest) == [200, 200, 408, 408]


async def test_a_client_that_expects_100_gets_it_and_keeps_its_connection(broker):
    async with raw_connection(broker) as client:
        for _ in range(2):
            client.writer.write(
                request_head(broker, "POST /v1/discoveries", Content_Length=2, Expect="100-continue")
            )
            assert await client.reader.readuntil(b"\r\n\r\n") == b"HTTP/1.1 100 Continue\r\n\r\n"
            client.writer.write(b"{}")
            assert (await client.reply()).status == 201


async def test_an_upgrade_to_http_2_is_ignored_and_the_body_is_read(broker):
    """Java's client offers this upgrade by default, and so does `curl --http2`."""
    body = b'{"selector": {"cpu": "3"}}'
    offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": ""}
    request = request_head(broker, "POST /v1/discoveries", Content_Length=len(body), **offer) + body
    async with raw_connection(broker) as client:
        for cut in (len(request), -len(body), -3):
            for part in (request[:cut], request[cut:]):
                client.writer.write(part)
                await asyncio.sleep(0.01)
            assert "cpu" in (await client.reply()).body["selector"]


async def test_pipelined_requests_are_not_served(broker):
    async with raw_connection(broker, request_head(broker, "GET /v1/flavors") * 100) as client:
        reply = await client.reply()
        assert (reply.status, reply.headers["connection"], await client.read_to_end()) == (200, "close", b"")


async def test_a_connection_is_closed_if_its_client_drips_a_rejected_body(broker, short_timeouts):
    async with raw_connection(broker, request_head(broker, "POST /v1/none", Content_Length=10**6)) as client:
        assert (await client.reply()).status == 404
        closed = asyncio.create_task(client.read_to_end())
        while not (await asyncio.wait([closed], timeout=0.02))[0]:
            client.writer.write(b" ")
        assert await closed == b""


@pytest.mark.parametrize("data", [b"hello\r\n\r\n", b"CONNECT broker:80 HTTP/1.1\r\n\r\n"])
async def test_invalid_http_gets_a_problem_document(broker, data):
    async with raw_connection(broker, data) as client:
        assert (await client.reply()).body["code"] == "invalid-request"


async def test_only_probes_are_served_above_the_connection_limit(broker, monkeypatch):
    monkeypatch.setattr(connection, "MAX_CONNECTIONS", 1)
    async with raw_connection(broker, request_head(broker, "GET /v1/flavors")) as first:
        assert (await first.reply()).status == 200
        for path, status in [("/v1/flavors", 503), ("/healthz", 200), ("/readyz", 200)]:
            async with raw_connection(broker, request_head(broker, f"GET {path}")) as client:
                assert (await client.reply()).status == status


async def test_stalled_stream_readers_block_nobody_and_are_disconnected(broker, short_timeouts, monkeypatch):
    await fill_event_log(broker)
    start = request_head(broker, "GET /v1/events?after=0", Accept="text/event-stream")
    async with contextlib.AsyncExitStack() as stack:
        for _ in range(9):  # more than there are database connections
            await stack.enter_async_context(raw_connection(broker, start))
        connections = broker._server.server_state.connections
        await eventually(lambda: sum(one.flow.write_paused for one in connections) == 9)
        async with stream(broker) as lines:
            await broker.offer("pool")
            assert (await take(lines, 1))[0]["subject"] == "pool"
            monkeypatch.setattr(connection, "UNREAD_SECONDS", 0.4)
            await eventually(lambda: broker.requests_in_flight() == 1)
            await broker.reserve("local.pool")
            assert (await take(lines, 1))[0]["type"] == "reservation.held"


async def test_a_peer_with_an_endless_response_times_out_alone(buyer, seller, serve):
    calls = []

    async def drip(request):
        response = web.StreamResponse()
        await response.prepare(request)
        calls.append(request)
        for _ in range(6000):
            await response.write(b" ")
            await asyncio.sleep(0.01)

    async def page_on(_):
        return web.Response(text="[]", headers={"Broker-Next-Cursor": "again"})

    await seller.offer("pool")
    await buyer.discover()
    for name, handler in [("drip", drip), ("pages", page_on)]:
        await buyer.put(f"/v1/peers/{name}", {"url": await serve(handler)})
    asking = asyncio.create_task(buyer.post("/v1/discoveries", {"timeoutSeconds": 2}))
    await eventually(lambda: calls)
    await buyer.reserve("seller.pool", {"cpu": 1}, purchase=True)
    outcomes = {answer["name"]: answer["outcome"] for answer in (await asking)["peers"]}
    assert outcomes == {"drip": "timeout", "pages": "timeout", "seller": "ok"}
    await eventually(lambda: calls[0].transport is None)

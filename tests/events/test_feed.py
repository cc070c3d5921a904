import asyncio
import contextlib
import json

import pytest

from broker import events
from broker.domain.principal import SYSTEM
from tests.support.client import at, ids
from tests.support.waiting import eventually


@contextlib.asynccontextmanager
async def stream(client, query="", after=None):
    headers = {"Authorization": f"Bearer {client.token}", "Accept": "text/event-stream"}
    headers |= {} if after is None else {"Last-Event-ID": str(after)}
    async with client.http.get(f"{client.url}/v1/events{query}", headers=headers) as response:
        assert response.content_type == "text/event-stream"
        yield response.content


async def take(lines, count):
    taken = []
    async with asyncio.timeout(60):
        while len(taken) < count:
            line = await lines.readline()
            assert line, "the stream ended"
            taken += [json.loads(line[6:])] if line.startswith(b"data: ") else []
    return taken


async def test_every_change_is_recorded_with_who_what_and_why(broker):
    await broker.offer("pool", price="1")
    user = await broker.new_token("web")
    held = await user.reserve("local.pool", {"cpu": "2"})
    await user.reserve("local.pool", expect=409)
    await user.post(f"{at(held)}/purchase")
    await broker.delete(at(held))

    trail = await broker.items("/v1/events")
    assert [(event["actor"], event["type"]) for event in trail] == [
        ("admin", "flavor.created"),
        ("admin", "token.created"),
        ("web", "reservation.held"),
        ("web", "contract.signed"),
        ("web", "reservation.purchased"),
        ("admin", "contract.ended"),
        ("admin", "reservation.released"),
    ]
    assert trail[5]["detail"] == "Revoked: cpu 2, memory 8Gi, pods 27 returned"

    filters = {
        f"subject={held['id']}": [2, 4, 6],
        "type=contract": [3, 5],
        "type=contract.ended": [5],
        "type=con": [],
        "actor=web": [2, 3, 4],
        "search=REVOKED": [5],
        "search=%25": [],
        f"after={trail[4]['id']}": [5, 6],
        "order=newest": [6, 5, 4, 3, 2, 1, 0],
    }
    for query, positions in filters.items():
        assert await broker.items(f"/v1/events?{query}") == [trail[index] for index in positions], query


async def test_a_stream_starts_with_the_next_event_and_resumes_without_a_gap(broker):
    await broker.offer("before")
    async with stream(broker) as lines:
        await broker.offer("first")
        (first,) = await take(lines, 1)
    assert first["subject"] == "first"

    offer = {"architecture": "amd64", "capacity": {"cpu": 1, "memory": 1, "pods": 1}}
    await broker.put("/v1/flavors", {"flavors": {f"missed-{n}": offer for n in range(520)}})
    async with stream(broker, after=first["id"]) as lines:
        await broker.offer("live")
        resumed = await take(lines, 521)
    assert [event["subject"] for event in resumed] == [*(f"missed-{n}" for n in range(520)), "live"]


@pytest.mark.engines("postgresql")
async def test_an_event_that_commits_after_a_later_one_is_not_skipped(broker):
    written, may_commit = asyncio.Event(), asyncio.Event()

    async def slow(tx):
        events.record(tx, SYSTEM, "test.slow", "slow", "Took its id first", before=None, after=None)
        await tx.flush()
        written.set()
        await may_commit.wait()

    async with stream(broker) as lines:
        writer = asyncio.create_task(broker.ctx.db.transact(slow))
        await written.wait()
        await broker.offer("quick")
        readers = asyncio.gather(take(lines, 2), broker.items("/v1/events"))
        await asyncio.wait([readers], timeout=0.5)  # their chance to run ahead
        may_commit.set()
        await writer
        for seen in await readers:
            assert [event["subject"] for event in seen] == ["slow", "quick"]


@pytest.mark.engines("postgresql")
async def test_a_stream_has_all_that_several_servers_commit_at_once(brokers, broker):
    servers = [broker, await brokers.start(beside=broker)]
    async with stream(broker) as lines:
        await asyncio.gather(*(servers[n % 2].offer(f"pool-{n}") for n in range(60)))
        assert ids(await take(lines, 60)) == ids(await broker.items("/v1/events"))


@pytest.mark.engines("sqlite")
async def test_a_users_stream_has_only_their_events_and_ends_with_their_token(broker):
    await broker.offer("pool")
    user = await broker.new_token("web")
    async with stream(user) as lines:
        await broker.reserve("local.pool", {"cpu": "1"})
        held = await user.reserve("local.pool", {"cpu": "1"})
        assert (await take(lines, 1))[0]["subject"] == held["id"]
        await broker.delete("/v1/tokens/web")
        assert b"data" not in await asyncio.wait_for(lines.read(), 30)


async def test_readers_that_disconnect_leave_no_connection_and_no_error_behind(broker_without_jobs, caplog):
    await broker_without_jobs.offer("pool")

    async def read_briefly(seconds):
        async with stream(broker_without_jobs, after=0):
            await asyncio.sleep(seconds)

    for _ in range(4):
        await asyncio.gather(*(read_briefly(n / 500) for n in range(20)))
    await eventually(lambda: broker_without_jobs.ctx.db.engine.pool.checkedout() == 0, seconds=10)
    assert [record.getMessage() for record in caplog.records if record.levelname == "ERROR"] == []

"""Holds expire correctly even when no background job runs."""

import asyncio

from tests.support.client import at


async def test_an_overdue_hold_cannot_be_used_and_blocks_nothing(unswept, clock):
    names = ("purchased", "renewed", "claimed", "discovered", "limited")
    for name in (*names, "spare"):
        await unswept.offer(name, labels={"name": name})
    limited = await unswept.new_token("web", limits={"cpu": "8"})
    held = {
        name: await (limited if name == "limited" else unswept).reserve(f"local.{name}") for name in names
    }
    await clock.advance_past(held["limited"]["expiresAt"])
    assert (await unswept.free("claimed"))["cpu"] == "0"

    assert (await unswept.post(f"{at(held['purchased'])}/purchase", expect=409))["code"] == "hold-expired"
    assert (await unswept.post(f"{at(held['renewed'])}/renew", expect=409))["code"] == "hold-expired"
    await unswept.reserve("local.claimed")
    await limited.reserve("local.spare")
    assert (await unswept.discover(labels={"name": "discovered"}))["phase"] == "Solved"

    assert (await unswept.delete(at(held["claimed"])))["phase"] == "Expired"
    assert (await unswept.free("claimed"))["cpu"] == "0"
    assert len(await unswept.items("/v1/events?type=hold.expired")) == len(names)


async def test_a_hold_ends_once_when_purchase_release_and_expiry_race(brokers, broker):
    other = await brokers.start(beside=broker)
    await broker.offer("pool", cpu="30")
    holds = await asyncio.gather(
        *(broker.reserve("local.pool", {"cpu": 1}, holdSeconds=1) for _ in range(30))
    )

    async def race(held, delay):
        await asyncio.sleep(delay)
        await asyncio.gather(broker.post(f"{at(held)}/purchase", expect=(200, 409)), other.delete(at(held)))

    await asyncio.gather(*(race(held, 0.5 + n / 50) for n, held in enumerate(holds)))
    assert (await broker.free("pool"))["cpu"] == "30"
    trail = await broker.items("/v1/events?type=reservation")
    ended = [event["subject"] for event in trail if event["type"].endswith(("released", "expired"))]
    assert sorted(ended) == sorted(held["id"] for held in holds)

"""Holds expire correctly even when no background job runs."""

import asyncio

from tests.support.client import at


async def test_an_overdue_hold_cannot_be_used_and_blocks_nothing(broker_without_jobs, clock):
    names = ("purchased", "renewed", "claimed", "discovered", "limited")
    for name in (*names, "spare"):
        await broker_without_jobs.offer(name, labels={"name": name})
    limited = await broker_without_jobs.new_token("web", limits={"cpu": "8"})
    held = {
        name: await (limited if name == "limited" else broker_without_jobs).reserve(f"local.{name}")
        for name in names
    }
    await clock.advance_past(held["limited"]["expiresAt"])
    assert (await broker_without_jobs.free("claimed"))["cpu"] == "0"

    assert (await broker_without_jobs.post(f"{at(held['purchased'])}/purchase", expect=409))[
        "code"
    ] == "hold-expired"
    assert (await broker_without_jobs.post(f"{at(held['renewed'])}/renew", expect=409))[
        "code"
    ] == "hold-expired"
    await broker_without_jobs.reserve("local.claimed")
    await limited.reserve("local.spare")
    assert (await broker_without_jobs.discover(labels={"name": "discovered"}))["phase"] == "Solved"

    assert (await broker_without_jobs.delete(at(held["claimed"])))["phase"] == "Expired"
    assert (await broker_without_jobs.free("claimed"))["cpu"] == "0"
    assert len(await broker_without_jobs.items("/v1/events?type=hold.expired")) == len(names)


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

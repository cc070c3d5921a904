"""Expiry holds with no sweeper running."""

import asyncio
from datetime import datetime

from sqlalchemy import select

from broker.db import Now
from tests.support.client import at
from tests.support.waiting import eventually


async def run_out(broker, reservation):
    async def is_over():
        (now,) = await broker.ctx.db.scalars(select(Now()))
        return now > datetime.fromisoformat(reservation["expiresAt"])

    await eventually(is_over)


async def test_a_hold_that_ran_out_cannot_be_used_and_blocks_nothing(unswept):
    names = ("purchased", "renewed", "claimed", "discovered", "limited")
    for name in (*names, "spare"):
        await unswept.offer(name, labels={"name": name})
    limited = await unswept.new_token("web", limits={"cpu": "8"})
    held = {
        name: await (limited if name == "limited" else unswept).reserve(f"local.{name}", holdSeconds=1)
        for name in names
    }
    await run_out(unswept, held["limited"])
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

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.client import at

DAY = 86_400


async def database_time(broker):
    """The time that the broker records for a new object."""
    return datetime.fromisoformat((await broker.discover())["createdAt"])


async def test_a_hold_expires_when_the_clock_passes_its_deadline(broker, clock):
    await broker.offer("pool")
    held = await broker.reserve("local.pool", holdSeconds=600)

    await clock.advance(500)
    assert (await broker.discover())["phase"] != "Solved"
    assert (await broker.get(at(held)))["phase"] == held["phase"]

    await clock.advance_past(held["expiresAt"])
    await broker.until(at(held), phase="Expired")


@pytest.mark.parametrize("attempt", ["first", "after a reset"])
async def test_every_broker_starts_at_the_real_time_and_follows_the_clock(brokers, clock, attempt):
    early = await brokers.start("early")
    assert await database_time(early) <= datetime.now(UTC)

    await clock.advance(DAY)
    await clock.advance(DAY)
    late = await brokers.start("late")
    for broker in (early, late):
        ahead = await database_time(broker) - datetime.now(UTC)
        assert timedelta(days=2, minutes=-1) < ahead < timedelta(days=2, minutes=1)

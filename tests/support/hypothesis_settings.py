"""Seeded Hypothesis runs, whose checks may await the test's own brokers.

BROKER_TEST_DEPTH multiplies the number of examples, and BROKER_TEST_SEED chooses different ones.
"""

import asyncio
import os

import hypothesis
import pytest
from hypothesis import HealthCheck

DEPTH = int(os.environ.get("BROKER_TEST_DEPTH", "1"))
SEED = int(os.environ.get("BROKER_TEST_SEED", "0"))

pytestmark = pytest.mark.timeout(240 * DEPTH)


def settings(examples, **others):
    return hypothesis.settings(
        max_examples=examples * DEPTH,
        deadline=None,
        database=None,
        derandomize=False,  # Hypothesis turns it on under CI=true, which would ignore the seed
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        **others,
    )


def seeded(examples, **others):
    """Return a decorator to put above `@given`."""
    return lambda test: hypothesis.seed(SEED)(settings(examples, **others)(test))


async def in_thread(explore):
    """Run `explore` in a thread, as Hypothesis cannot await. Its argument awaits things in this loop."""
    loop = asyncio.get_running_loop()

    async def awaited(work):
        return await work

    await asyncio.to_thread(
        explore, lambda work: asyncio.run_coroutine_threadsafe(awaited(work), loop).result()
    )

"""Seeded Hypothesis runs, whose checks may await the test's own brokers.

BROKER_TEST_DEPTH multiplies the number of examples, and BROKER_TEST_SEED chooses others.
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
        derandomize=False,  # Hypothesis turns it on under CI=true, and the seed is to decide
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        **others,
    )


def seeded(examples, **others):
    """Goes above `@given`."""
    return lambda test: hypothesis.seed(SEED)(settings(examples, **others)(test))


async def in_thread(explore):
    """Hypothesis cannot await. So `explore` gets a thread, and a function that awaits in this loop for it."""
    loop = asyncio.get_running_loop()

    async def awaited(work):
        return await work

    await asyncio.to_thread(
        explore, lambda work: asyncio.run_coroutine_threadsafe(awaited(work), loop).result()
    )

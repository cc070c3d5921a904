"""The work queue runs each key once at a time, misses no change, and retries failures."""

import asyncio

import pytest

from broker.kube.cluster import ClusterError
from broker.operator.workqueue import WorkQueue


@pytest.fixture
async def queue():
    queue = WorkQueue()
    yield queue
    await queue.close()


async def settle():
    """Let every task that is ready run. No job in these tests waits for a timer."""
    for _ in range(20):
        await asyncio.sleep(0)


async def test_a_key_that_is_added_during_its_run_runs_exactly_once_more(queue):
    runs, may_finish = [], asyncio.Event()

    async def job(result):
        runs.append(result)
        await may_finish.wait()

    for _ in range(3):
        queue.add("key", job)
        await settle()
    assert len(runs) == 1
    may_finish.set()
    await settle()
    assert len(runs) == 2


async def test_a_job_runs_again_after_a_new_subscription_and_for_its_own_topics(queue):
    runs = []

    async def job(result):
        runs.append(result)
        result.subscribe("mine")

    queue.add("key", job)
    await settle()
    assert len(runs) == 2
    for topic, expected in [("other", 2), ("mine", 3)]:
        queue.publish([topic])
        await settle()
        assert len(runs) == expected


async def test_a_job_that_fails_is_retried(queue):
    errors, succeeded = [ClusterError(409, "conflict")], asyncio.Event()

    async def job(_):
        if errors:
            raise errors.pop()
        succeeded.set()

    queue.add("key", job)
    assert await asyncio.wait_for(succeeded.wait(), 30)

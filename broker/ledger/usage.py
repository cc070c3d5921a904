"""A pool's use over time, which is a step function for each resource.

The steps always equal the sum of the pool's live holds, whatever the time is. So a hold counts
against every claim that starts now until the hold is released, even if its own interval is over.
"""

from dataclasses import replace
from datetime import datetime
from itertools import pairwise

from broker.domain.amounts import Amounts
from broker.ledger.model import EPOCH, OPEN_ENDED, Interval, Pool, PoolStep


def peak(pool: Pool, interval: Interval = OPEN_ENDED) -> Amounts:
    """Return the most of each resource that is in use at any moment of the interval."""
    start, end = interval.starts_at or EPOCH, interval.ends_at
    most: dict[str, int] = {}
    for step in sorted(pool.steps, key=_start):
        if step.starts_at <= start:
            most[step.resource] = step.used
        elif end is None or step.starts_at < end:
            most[step.resource] = max(most[step.resource], step.used)
    return Amounts(most)


def debit(pool: Pool, amounts: Amounts, interval: Interval) -> None:
    for resource, amount in amounts.items():
        _add(pool, resource, amount, interval)
    _summarize(pool)


def credit(pool: Pool, amounts: Amounts, interval: Interval) -> None:
    for resource, amount in amounts.items():
        for step in _add(pool, resource, -amount, interval):
            step.overcommitted = max(step.used - step.capacity, 0)
    _summarize(pool)


def resize(pool: Pool, capacity: Amounts) -> None:
    """Set the capacity. What is in use stays, even if it no longer fits."""
    pool.capacity = capacity
    for step in pool.steps:
        step.capacity = capacity[step.resource]
        step.overcommitted = max(step.used - step.capacity, 0)
    _summarize(pool)


def _add(pool: Pool, resource: str, amount: int, interval: Interval) -> list[PoolStep]:
    """Add to the use of one resource during the interval, and return the steps that changed."""
    steps = sorted((step for step in pool.steps if step.resource == resource), key=_start)
    if not steps:
        capacity = pool.capacity[resource]
        steps = [
            PoolStep(
                pool=pool.id, resource=resource, starts_at=EPOCH, capacity=capacity, used=0, overcommitted=0
            )
        ]
        pool.steps += steps
    for boundary in interval:
        if boundary:
            steps = _split(pool, steps, boundary)

    start, end = interval.starts_at or EPOCH, interval.ends_at
    changed = [step for step in steps if start <= step.starts_at and (end is None or step.starts_at < end)]
    for step in changed:
        step.used += amount
    for earlier, later in pairwise(steps):
        if later.used == earlier.used:
            pool.steps.remove(later)
    return changed


def _split(pool: Pool, steps: list[PoolStep], at: datetime) -> list[PoolStep]:
    """Return one resource's steps in order, after making sure that one of them starts at this time."""
    containing = [step for step in steps if step.starts_at <= at][-1]
    if containing.starts_at == at:
        return steps
    pool.steps.append(later := replace(containing, starts_at=at))
    return sorted([*steps, later], key=_start)


def _summarize(pool: Pool) -> None:
    pool.used = peak(pool)
    pool.is_overcommitted = not pool.used.fits_in(pool.capacity)
    pool.version += 1


def _start(step: PoolStep) -> datetime:
    return step.starts_at

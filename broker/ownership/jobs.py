"""Finds revoked owners that still have something running on their behalf."""

from broker.ownership import revocation
from broker.runtime.background import PeriodicJob

RECONCILE_OWNERS = PeriodicJob(
    "reconcile-owners", revocation.reconcile, due=revocation.OWNERS_TO_RECONCILE, interval=2, concurrency=8
)
JOBS = [RECONCILE_OWNERS]

"""Waits for the brokers to settle, and then runs the checker and the product's own audit."""

import asyncio
import contextlib
import time

from broker.db import Database
from broker.reservation.audit import audit
from tests.faults import checker, snapshot
from tests.faults.checker import Violation
from tests.faults.federation import AMPLE
from tests.faults.traces import RunRecord

_UNSETTLED = f"""SELECT
    (SELECT count(*) FROM reservations WHERE phase IN ('Pending', 'Held') OR intent IS NOT NULL)
    + (SELECT count(*) FROM holds WHERE ended_at IS NULL AND (state = 'held' OR pool NOT LIKE '%.{AMPLE}'))
    AS open,
    (SELECT count(*) FROM contracts WHERE ended_at IS NULL AND side = 'bought')
    - (SELECT count(*) FROM contracts WHERE ended_at IS NULL AND side = 'sold') AS unmatched"""


async def find_violations(workload, seconds):
    """Return the violations. Brokers that have not settled within `seconds` are checked as they are."""
    sites = workload.sites
    await workload.proxy.drain()
    await _wait_until_settled(sites, seconds)
    final_claims = await workload.claim_everything()
    await _wait_until_settled(sites, seconds)
    rows = {name: await snapshot.read(operated.database) for name, operated in sites.items()}
    violations = checker.check(RunRecord(workload.history, rows, final_claims))
    for name, operated in sites.items():
        async with contextlib.AsyncExitStack() as cleanup:
            db = Database(operated.database)
            cleanup.push_async_callback(db.close)
            violations += [Violation("broker db check", f"At {name}: {fault}") for fault in await audit(db)]
    return violations


async def _wait_until_settled(sites, seconds):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        counts = [
            row for operated in sites.values() for row in await snapshot.query(operated.database, _UNSETTLED)
        ]
        if not any(row.open for row in counts) and not sum(row.unmatched for row in counts):
            return
        await asyncio.sleep(0.2)

from datetime import datetime

import pytest

from tests.support.waiting import eventually


class Solvers:
    """Calls the solver routes as one client."""

    def __init__(self, client):
        self.client = client

    def create(self, selector=None, *, expect=202, key=None, **fields):
        return self.client.post("/v1/solvers", {"selector": selector or {}, **fields}, expect=expect, key=key)

    def buy(self, cpu="1", **fields):
        return self.create({"cpu": cpu}, reserveAndBuy=True, **fields)

    async def bought(self, cpu="1", **fields):
        return await self.until(await self.buy(cpu, **fields), "Solved")

    async def waiting(self, cpu="1", **fields):
        return await self.until(await self.buy(cpu, **fields), "Waiting")

    def until(self, solver, phase, **fields):
        return self.client.until(f"/v1/solvers/{solver['id']}", phase=phase, **fields)

    def change(self, solver, *, expect=200, **fields):
        return self.client.call("PATCH", f"/v1/solvers/{solver['id']}", fields, expect=expect)

    def delete(self, solver, **options):
        return self.client.delete(f"/v1/solvers/{solver['id']}", **options)

    async def phases(self, solvers):
        found = {solver["id"]: solver["phase"] for solver in await self.client.items("/v1/solvers")}
        return [found[solver["id"]] for solver in solvers]

    async def in_queue_order(self, waiters):
        found = [await self.client.get(f"/v1/solvers/{waiter['id']}") for waiter in waiters]
        return sorted(found, key=lambda solver: (datetime.fromisoformat(solver["queuedAt"]), solver["id"]))

    def until_phases(self, solvers, phases):
        async def check():
            assert await self.phases(solvers) == phases
            return True

        return eventually(check)

    async def event_verbs(self, solver):
        events = await self.client.items(f"/v1/events?subject={solver['id']}")
        return [event["type"].removeprefix("solver.") for event in sorted(events, key=lambda e: e["id"])]


@pytest.fixture
def solvers(broker):
    return Solvers(broker)

"""Generates the clients' operations. A scenario is the lifecycle of one reservation, with its own seed."""

import asyncio
import itertools
import time
from datetime import datetime
from random import Random

from tests.faults.client import Client, reservation_of
from tests.faults.federation import AMPLE, SCARCE, resources

SCENARIOS_PER_CLIENT = 3
"""A client starts another scenario when one is slow, so that one dead broker does not block all clients."""

_CLAIMS = {"pool": 50, "small": 15, "whole": 8, AMPLE: 12, "discovery": 15}
_ACTIONS = {
    "Pending": {"release": 3, "purchase": 1},
    "Held": {
        "purchase": 45,
        "renew": 18,
        "release": 18,
        "purchase at expiry": 10,
        "purchase and release": 4,
        "abandon": 3,
    },
    "Purchased": {"release": 58, "renew": 26, "renew at expiry": 3, "revoke": 6, "abandon": 5},
}
_MAX_ACTIONS = 6


class Workload:
    def __init__(self, sites, proxy, history, seed):
        self.sites, self.proxy, self.history, self._seed = sites, proxy, history, seed
        self.decided = 0
        self._numbers = itertools.count()
        self._scenarios = set()
        self._is_ending = False

    async def run(self, clients):
        """Run until `end` is called and every scenario has finished."""
        async with asyncio.TaskGroup() as tasks:
            for _ in range(clients):
                tasks.create_task(self._client(tasks, clients * SCENARIOS_PER_CLIENT))

    def end(self):
        self._is_ending = True

    async def claim_everything(self):
        """Claim each scarce flavor whole through every broker, which must succeed once they have settled."""

        async def claim(seller, flavor):
            for operated in self.sites.values():
                name = f"finally-{next(self._numbers)}"
                client = Client(self.proxy, self.history, name, operated.name, operated.users[0])
                body = {"candidate": _candidate(operated.name, seller, flavor), "holdSeconds": 60}
                claims.append(await client.do("reserve", body=body))
                if reservation := reservation_of(claims[-1]):
                    await client.do("release", reservation["id"])

        claims = []
        await asyncio.gather(*itertools.starmap(claim, itertools.product(self.sites, SCARCE)))
        return claims

    async def _client(self, tasks, max_scenarios):
        while not self._is_ending:
            if len(self._scenarios) >= max_scenarios:
                await asyncio.sleep(0.1)
                continue
            number = next(self._numbers)
            scenario = tasks.create_task(
                _Scenario(self, number, Random(f"{self._seed} scenario {number}")).run()
            )
            self._scenarios.add(scenario)
            scenario.add_done_callback(self._scenarios.discard)
            await asyncio.wait([scenario], timeout=1.5)


class _Scenario:
    def __init__(self, workload, number, random):
        self._workload, self._random, self._name = workload, random, f"scenario-{number}"
        self._home, self._user = random.choice(list(workload.sites.values())), random.randrange(2)
        self._customer = self._new_client(self._name, self._home, self._home.users[self._user])

    async def run(self):
        request = self._new_request()
        reservation = first = await self._do("reserve", body=request)
        for _ in range(_MAX_ACTIONS):
            if reservation is None or reservation["phase"] not in _ACTIONS:
                break
            action = self._draw(_ACTIONS[reservation["phase"]])
            is_long_lived = reservation["phase"] == "Purchased" and request["durationSeconds"] > 60
            if action == "abandon" or (
                is_long_lived and (action == "renew at expiry" or self._random.random() < 0.4)
            ):
                break
            reservation = await self._perform(action, reservation, request)
        if first and request["autoRenew"]:  # it would otherwise never end
            await self._do("release", first["id"])

    def _new_request(self):
        random = self._random
        # Half of the claims are for the broker's own flavors.
        claim, seller = self._draw(_CLAIMS), random.choice([*self._workload.sites, self._home.name])
        request = {
            "holdSeconds": random.choice([1, 1, 2]),
            "durationSeconds": 86400 if claim == AMPLE else random.choice([1, 2, 3]),
            "purchase": random.random() < 0.25,
            "autoRenew": claim != AMPLE and random.random() < 0.08,
        }
        if claim != "whole":
            request["resources"] = resources(random.randint(1, 2), random.randint(1, 5), random.randint(1, 2))
        if claim == "discovery":
            return request | {"discovery": self._home.discoveries[self._user]}
        return request | {"candidate": _candidate(self._home.name, seller, claim)}

    async def _perform(self, action, reservation, request):
        id, is_held = reservation["id"], reservation["phase"] == "Held"
        if action.endswith("at expiry"):
            left = datetime.fromisoformat(reservation["expiresAt"]).timestamp() - time.time()
            await asyncio.sleep(left + self._random.uniform(-0.2, 0.1))
        if action == "purchase and release":
            await asyncio.gather(self._do("purchase", id), self._do("release", id))
            return None
        if action == "revoke":
            seller = self._workload.sites.get(reservation["peer"], self._home)
            admin = self._new_client(f"{self._name}-admin", seller, seller.admin.token)
            await self._do("revoke", reservation["contract"], by=admin)
            return None
        kind, body = action.split()[0], None
        if kind == "renew" and not is_held:
            if request["autoRenew"]:
                return reservation
            body = {"durationSeconds": self._random.choice([1, 2])}
        return await self._do(kind, id, body)

    async def _do(self, kind, subject=None, body=None, by=None):
        client = by or self._customer
        accept_pending, repeats_once_more = self._random.random() < 0.3, self._random.random() < 0.05
        operation = await client.do(kind, subject, body, accept_pending=accept_pending)
        self._workload.decided += operation.is_decided
        if repeats_once_more:
            await client.attempt(operation)
        if operation.code == "peer-unreachable":
            await asyncio.sleep(0.5)
        return reservation_of(operation)

    def _new_client(self, name, operated, token):
        return Client(self._workload.proxy, self._workload.history, name, operated.name, token)

    def _draw(self, weights):
        return self._random.choices(list(weights), list(weights.values()))[0]


def _candidate(home, seller, flavor):
    return f"{'local' if seller == home else seller}.{flavor}"

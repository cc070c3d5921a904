"""What the speed rests on, pinned by counting."""

import asyncio

import pytest

from broker.db.idempotency import IdempotencyKey
from broker.domain.principal import ADMIN
from broker.flavors import rates
from broker.reservation import service as reservation_service
from broker.reservation.schemas import ReservationRequest
from tests.support.client import flavor
from tests.support.counting import statements


@pytest.fixture
async def stocked(unswept, monkeypatch):
    monkeypatch.setattr("broker.runtime.context.CACHE_SECONDS", 3600)
    flavors = {f"f{n}": flavor(cpu=1000, pods=1000, price=str(n + 1)) for n in range(60)}
    await unswept.put("/v1/flavors", {"flavors": flavors})
    await rates.current(unswept.ctx)
    return unswept


def claims(ctx, count):
    requests = [ReservationRequest(candidate=f"local.f{n}", resources={"cpu": 1}) for n in range(count)]
    keys = [IdempotencyKey.of("admin", f"{count}-{n}", "same") for n in range(count)]
    return asyncio.gather(
        *(reservation_service.reserve(ctx, ADMIN, *claim) for claim in zip(requests, keys, strict=True))
    )


@pytest.mark.parametrize("count", [1, 50])
async def test_a_group_of_claims_takes_as_many_statements_as_one_claim(stocked, engine, count):
    with statements(stocked.ctx) as seen:
        await claims(stocked.ctx, count)
    # BEGIN, the locks, four reads, six writes and COMMIT. PostgreSQL takes the reads as one, and the writes.
    assert len(seen) == {"postgresql": 5, "sqlite": 13}[engine], seen


async def test_purchases_and_releases_share_commits_too(stocked):
    held = await claims(stocked.ctx, 50)
    for action in (reservation_service.purchase, reservation_service.release):
        with statements(stocked.ctx, only="COMMIT") as commits:
            await asyncio.gather(*(action(stocked.ctx, ADMIN, reservation.id) for reservation in held))
        assert len(commits) == 1


@pytest.mark.parametrize(
    "path", ["candidates?cpu=1&", "flavors?", "reservations?", "contracts?", "events?order=newest&"]
)
async def test_a_list_takes_no_query_for_each_row(stocked, path):
    await asyncio.gather(*(stocked.reserve(f"local.f{n}", {"cpu": 1}, purchase=True) for n in range(50)))
    counts = []
    for limit in (2, 50):
        with statements(stocked.ctx) as seen:
            assert len((await stocked.get(f"/v1/{path}limit={limit}"))["items"]) == limit
        counts.append(len(seen))
    assert counts[0] == counts[1] <= 4


async def test_an_unchanged_catalogue_is_one_call_and_rewrites_no_candidate(seller, buyer, proxy):
    await seller.offer("pool")
    await buyer.discover()
    with statements(buyer.ctx) as seen:
        await buyer.discover()
    assert [status for _, status in proxy.seen] == [200, 304]
    assert not [sql for sql in seen if "UPDATE pools" in sql or "UPDATE candidates" in sql]


async def test_a_list_by_cost_is_one_round_trip_when_cpu_sets_the_price(stocked, engine):
    with statements(stocked.ctx) as seen:
        assert len((await stocked.get("/v1/candidates?cpu=100&memory=256Mi&limit=50"))["items"]) == 50
    # Own flavors and the peers', which PostgreSQL takes as one.
    assert len(seen) == {"postgresql": 1, "sqlite": 2}[engine], seen

"""Counts the statements and calls that the broker's speed depends on."""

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
async def with_flavors(broker_without_jobs, monkeypatch):
    for module in ("flavors.rates", "auth.tokens"):
        monkeypatch.setattr(f"broker.{module}.CACHE_SECONDS", 3600)
    flavors = {f"f{n}": flavor(cpu=1000, pods=1000, price=str(n + 1)) for n in range(60)}
    await broker_without_jobs.put("/v1/flavors", {"flavors": flavors})
    await rates.current(broker_without_jobs.ctx)
    return broker_without_jobs


def claims(ctx, count):
    requests = [ReservationRequest(candidate=f"local.f{n}", resources={"cpu": 1}) for n in range(count)]
    keys = [IdempotencyKey.of("admin", f"{count}-{n}", "same") for n in range(count)]
    return asyncio.gather(
        *(reservation_service.reserve(ctx, ADMIN, *claim) for claim in zip(requests, keys, strict=True))
    )


@pytest.mark.parametrize("count", [1, 50])
async def test_a_group_of_claims_takes_as_many_statements_as_one_claim(with_flavors, engine, count):
    with statements(with_flavors.ctx) as seen:
        await claims(with_flavors.ctx, count)
    # BEGIN, the locks, nine reads, nine writes and COMMIT. PostgreSQL joins the reads, and the writes.
    assert len(seen) == {"postgresql": 5, "sqlite": 21}[engine], seen


async def test_purchases_and_releases_share_commits_too(with_flavors):
    held = await claims(with_flavors.ctx, 50)
    for action in (reservation_service.purchase, reservation_service.release):
        with statements(with_flavors.ctx, only="COMMIT") as commits:
            await asyncio.gather(*(action(with_flavors.ctx, ADMIN, reservation.id) for reservation in held))
        assert len(commits) == 1


@pytest.mark.parametrize(
    "path", ["candidates?cpu=1&", "flavors?", "reservations?", "contracts?", "events?order=newest&"]
)
async def test_a_list_takes_no_query_for_each_row(with_flavors, path):
    await asyncio.gather(*(with_flavors.reserve(f"local.f{n}", {"cpu": 1}, purchase=True) for n in range(50)))
    await with_flavors.get(f"/v1/{path}limit=50")  # the first list of candidates stores their prices
    counts = []
    for limit in (2, 50):
        with statements(with_flavors.ctx) as seen:
            assert len((await with_flavors.get(f"/v1/{path}limit={limit}"))["items"]) == limit
        counts.append(len(seen))
    assert counts[0] == counts[1] <= 4


async def test_an_unchanged_catalogue_is_one_call_and_rewrites_no_candidate(seller, buyer, proxy):
    await seller.offer("pool")
    await buyer.discover()
    with statements(buyer.ctx) as seen:
        await buyer.discover()
    assert [status for _, status in proxy.seen] == [200, 304]
    assert not [sql for sql in seen if "UPDATE pools" in sql or "UPDATE candidates" in sql]


async def test_a_list_by_cost_is_one_round_trip_when_cpu_sets_the_price(with_flavors, engine):
    await with_flavors.items("/v1/candidates")  # the first list stores the prices that it shows
    with statements(with_flavors.ctx) as seen:
        assert len((await with_flavors.get("/v1/candidates?cpu=100&memory=256Mi&limit=50"))["items"]) == 50
    # One query for own flavors and one for the peers', which PostgreSQL joins.
    assert len(seen) == {"postgresql": 1, "sqlite": 2}[engine], seen

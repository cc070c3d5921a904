import asyncio
from dataclasses import replace
from datetime import timedelta
from sqlite3 import IntegrityError

import pytest
from asyncpg import CheckViolationError
from sqlalchemy import exc, update

from broker import ledger
from broker.auth.tokens import ADMIN
from broker.base.errors import CandidateUnavailable
from broker.base.names import new_id
from broker.domain.amounts import RESOURCES, Amounts
from broker.ledger import Hold, Needs, Pool, group_commit
from tests.support.counting import statements

POOL = "local.pool"


@pytest.fixture
async def ctx(unswept):
    await unswept.offer("pool", cpu="8")
    return unswept.ctx


@pytest.fixture
def commits(ctx):
    with statements(ctx, only="COMMIT") as seen:
        yield seen


def claim(ctx, cpus, then=lambda uow: None):
    def decide(uow):
        until = uow.now + timedelta(minutes=5)
        hold = ledger.hold(uow, new_id("hold"), POOL, ADMIN, Amounts(cpu=cpus * 1000), until)
        then(uow)
        return hold

    return ledger.commit(ctx, decide, Needs([POOL], claimant=ADMIN))


async def outcomes(*claims):
    return [type(outcome) for outcome in await asyncio.gather(*claims, return_exceptions=True)]


async def used_cpus(ctx):
    return (await ctx.db.find(Pool, POOL)).used.cpu / 1000


async def test_claims_share_one_commit_and_are_decided_in_arrival_order(ctx, commits):
    decided = await outcomes(*(claim(ctx, cpus) for cpus in (5, 4, 2, 2, 1)))
    assert decided == [Hold, CandidateUnavailable, Hold, CandidateUnavailable, Hold]
    assert (len(commits), await used_cpus(ctx)) == (1, 8)


async def test_a_claim_that_crashes_halfway_is_undone_and_its_group_goes_on(ctx, commits):
    decided = await outcomes(claim(ctx, 1), claim(ctx, 7, then=lambda _: 1 / 0), claim(ctx, 6))
    assert decided == [Hold, ZeroDivisionError, Hold]
    assert (len(commits), await used_cpus(ctx)) == (1, 7)


async def test_a_write_that_the_database_refuses_fails_only_its_own_claim(engine, ctx):
    def oversell(uow):
        pool = uow.get(Pool, POOL)
        uow.put(replace(pool, used=pool.used._replace(gpu=1)))

    decided = await outcomes(claim(ctx, 1), claim(ctx, 4, then=oversell), claim(ctx, 2))
    assert decided == [Hold, {"sqlite": IntegrityError, "postgresql": CheckViolationError}[engine], Hold]
    assert await used_cpus(ctx) == 3


async def test_a_caller_that_gives_up_does_not_stop_its_group(ctx):
    impatient = asyncio.ensure_future(claim(ctx, 1, then=lambda _: impatient.cancel()))
    assert await outcomes(impatient, claim(ctx, 2)) == [asyncio.CancelledError, Hold]


async def test_the_database_itself_refuses_to_oversell_any_resource(ctx):
    for resource in RESOURCES:
        for amount in (Pool.c[f"capacity_{resource}"] + 1, -1):
            write = update(Pool.table).values({f"used_{resource}": amount})
            with pytest.raises(exc.IntegrityError, match=f"{resource}_not_oversold"):
                await ctx.db.transact(lambda uow, write=write: uow.connection.execute(write))


@pytest.mark.engines("sqlite")
async def test_a_full_queue_answers_503_and_says_when_to_come_back(ctx, unswept, monkeypatch):
    monkeypatch.setattr(group_commit, "MAX_QUEUED", 0)
    reply = await unswept.send("POST", "/v1/reservations", {"candidate": POOL})
    assert (reply.status, reply.body["code"], reply.headers["Retry-After"]) == (503, "overloaded", "1")
    assert await used_cpus(ctx) == 0

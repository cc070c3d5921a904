"""A process may die between any two commits. Another process, or the next one, finishes its work."""

import asyncio
from itertools import count

import pytest

from broker.config.settings import Settings
from broker.domain.principal import ADMIN
from broker.reservation import service as reservation_service
from broker.reservation.schemas import ReservationRequest
from broker.runtime.context import open_context
from broker.solver import jobs, queue, steps
from broker.solver import service as solver_service
from broker.solver.model import Solver
from broker.solver.schemas import SolverRequest
from tests.solver.conftest import Solvers
from tests.support.waiting import eventually


class Crash(Exception):
    pass


async def buy_and_delete(settings, commits, id, monkeypatch):
    """Act as a process that runs no jobs and crashes after this many commits. Return whether it finished."""
    async with open_context(Settings(**settings)) as ctx:
        transact, made = ctx.db.transact_on_connection, count()

        async def transact_or_crash(*args, **kwargs):
            if next(made) >= commits:
                raise Crash
            return await transact(*args, **kwargs)

        with monkeypatch.context() as patch:
            patch.setattr(ctx.db, "transact_on_connection", transact_or_crash)
            patch.setattr(jobs, "enqueue", lambda *_: None)
            request = SolverRequest.model_validate(
                {"selector": {"cpu": "1", "labels": {"for": id}}, "reserveAndBuy": True}
            )
            try:
                await steps.advance(ctx, await solver_service.solve(ctx, ADMIN, request, id=id))
                await queue.serve(ctx, jobs.advance_soon)
                await solver_service.delete(ctx, ADMIN, id)
            except Crash:
                return False
            return True


async def test_a_crash_after_any_commit_leaves_one_reservation_and_no_leak(brokers, clock, monkeypatch):
    broker = await brokers.start(peer_timeout_seconds=0.1)
    solvers, left_in = Solvers(broker), set()
    for commits in count(1):
        id = f"sol-{commits}"
        await broker.offer(id, labels={"for": id})
        await broker.stop()
        has_finished = await buy_and_delete(broker.settings, commits, id, monkeypatch)
        async with open_context(Settings(**broker.settings)) as ctx:
            left = await ctx.db.find(Solver, id)
        left_in.add(left.phase)
        await clock.advance(5)  # the crashed process has had its time to continue
        await broker.start()

        deleted = left.phase == "Released"
        await solvers.until(
            {"id": id}, "Released" if deleted else "Solved", **({"discovery": None} if deleted else {})
        )
        phases = [found["phase"] for found in await broker.items(f"/v1/reservations?candidate=local.{id}")]
        assert phases == ["Released" if deleted else "Purchased"]
        if has_finished:
            break
    assert left_in == {"Discovering", "Reserving", "Solved", "Released"}


async def test_a_claim_that_succeeds_after_the_solver_was_deleted_is_released(broker, solvers):
    waiter = await solvers.waiting()
    await solvers.delete(waiter)
    await broker.offer("pool")
    late = ReservationRequest(candidate="local.pool", purchase=True)
    row = await broker.ctx.db.find(Solver, waiter["id"])
    await reservation_service.reserve(broker.ctx, row.principal, late, id=row.claim)
    await broker.until(f"/v1/reservations/{row.claim}", phase="Released")


@pytest.mark.engines("postgresql")
async def test_killing_one_of_two_server_processes_loses_no_solver_and_buys_nothing_twice(
    brokers, broker, seller
):
    await seller.offer("pool", cpu="12")
    await broker.buy_from(seller)
    victim = await brokers.start_process(beside=broker)
    made = await asyncio.gather(*(Solvers(victim).buy() for _ in range(14)))
    await eventually(lambda: broker.items("/v1/reservations"))
    victim.kill()

    async def settled():
        return sorted(await Solvers(broker).phases(made)) == ["Solved"] * 12 + ["Waiting"] * 2

    await eventually(settled, seconds=90)
    bought = await broker.items("/v1/reservations?phase=Purchased")
    assert len({reservation["solverID"] for reservation in bought}) == len(bought) == 12
    assert len(await seller.items("/v1/contracts")) == 12

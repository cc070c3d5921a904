"""Kept data in the command line."""

import pytest

from tests.cli.processes import on_terminal
from tests.support.memory_cluster import ended_with_data, running

pytestmark = pytest.mark.engines("sqlite")


async def test_data_is_shown_as_kept_resumed_and_deleted(run, seller, buyer, memory_cluster):
    assert "for 7d after the end" in (await run(buyer, "candidates", "show", "seller.pool")).out
    bought = await running(buyer, seller, "seller.pool")
    old = bought["contract"]
    released = await run(buyer, "release", bought["id"])
    assert f"broker reserve --resumes {old} --purchase" in released.out + released.err
    await seller.until(f"/v1/contracts/{old}", phase="Ended")
    assert (await run(buyer, "contracts", "--data-kept", "-o", "id")).out.split() == [old]

    id = (await run(buyer, "reserve", "--resumes", old, "--purchase", "-o", "id")).out.strip()
    new = (await buyer.get(f"/v1/reservations/{id}"))["contract"]
    assert new in (await run(buyer, "contracts", "show", old)).out
    for ended in (old, bought["id"]):
        assert f"now belongs to {new}" in (await run(buyer, "release", ended, "--delete-data", expect=6)).err
    await run(buyer, "release", id, "--delete-data")
    await seller.until(f"/v1/handovers/{new}", phase="Released")
    assert memory_cluster.deleted == [f"broker-{old}"]


async def test_reserve_needs_a_target_or_a_contract_to_resume(run, broker):
    assert "TARGET" in (await run(broker, "reserve", expect=2)).err


async def test_a_solver_resumes_kept_data_and_deletes_it(run, seller, buyer, memory_cluster):
    old = (await ended_with_data(buyer, seller, "seller.pool"))["id"]
    solve = ("solve", "--resumes", old, "--until", "purchased", "--wait", "-o", "json")
    solver = (await run(buyer, *solve)).json
    assert ["Resumes", old] in (await run(buyer, "solvers", "show", solver["id"])).rows
    deleted = await run(buyer, "solvers", "delete", solver["id"])
    assert f"--resumes {solver['contract']}" in deleted.out + deleted.err
    await run(buyer, "solvers", "delete", solver["id"], "--delete-data")
    await seller.until(f"/v1/handovers/{solver['contract']}", phase="Released")
    assert memory_cluster.deleted == [f"broker-{old}"]


async def test_a_terminal_confirms_the_price_of_the_contract_that_a_solver_resumes(
    seller, buyer, memory_cluster
):
    old = await ended_with_data(buyer, seller, "seller.pool")
    await buyer.offer("cheaper", price="0")
    async with on_terminal(
        buyer, "solve", "--resumes", old["id"], "--until", "purchased", "--wait"
    ) as terminal:
        await terminal.shows("Purchase it?")
        assert "0.80 EUR/hour" in terminal.text
        terminal.type("y\n")
        assert await terminal.exit_code() == 0
    assert "resumedBy" in await buyer.get(f"/v1/contracts/{old['id']}")

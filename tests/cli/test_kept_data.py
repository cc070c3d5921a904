"""Kept data in the command line."""

import pytest

from tests.support.memory_cluster import running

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
    await run(buyer, "release", id, "--delete-data")
    await seller.until(f"/v1/handovers/{new}", phase="Released")
    assert memory_cluster.deleted == [f"broker-{old}"]


async def test_reserve_needs_a_target_or_a_contract_to_resume(run, broker):
    assert "TARGET" in (await run(broker, "reserve", expect=2)).err

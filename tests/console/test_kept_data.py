"""Kept data in the console."""

import pytest

from tests.support.memory_cluster import running

pytestmark = pytest.mark.engines("sqlite")


async def test_a_contract_is_released_resumed_and_has_its_data_deleted(seller, buyer, memory_cluster, visit):
    admin = await visit(buyer)
    assert "kept for 7 d after" in (await admin.open("/admin/candidates/seller.pool")).text
    old = (await running(buyer, seller, "seller.pool"))["contract"]
    await admin.open(f"/admin/contracts/{old}")
    assert "volumes are kept for 7 d" in (await admin.follow("Release…")).text
    assert "Its data is kept until" in (await admin.press("Release")).text
    await seller.until(f"/v1/contracts/{old}", phase="Ended")

    await admin.follow("Resume…")
    await admin.press("Resume")
    new = (await buyer.get(f"/v1/contracts/{old}"))["resumedBy"]
    await buyer.delete(f"/v1/contracts/{new}")
    await seller.until(f"/v1/handovers/{new}", phase="Kept")

    await admin.open(f"/admin/contracts/{new}")
    await admin.follow("Delete the data…")
    await admin.press("Delete the data")
    await seller.until(f"/v1/handovers/{new}", phase="Released")

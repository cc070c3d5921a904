from datetime import timedelta

import pytest
from sqlalchemy import func, select, update

from broker.auth.tokens import ADMIN
from broker.db import metadata
from broker.db.columns import Timestamp
from broker.operations import retention
from broker.reservation import service as reservation_service
from broker.reservation.schemas import ReservationRequest


async def pass_days(ctx, days):
    """Move every time that has passed back, as if this long had gone by since."""

    async def work(book):
        for table in metadata.sorted_tables:
            times = [column for column in table.c if isinstance(column.type, Timestamp)]
            for row in (await book.connection.execute(select(table.c.id, *times))).mappings().all():
                past = {c.name: row[c] - timedelta(days=days) for c in times if row[c] and row[c] <= book.now}
                if past:
                    await book.connection.execute(update(table).where(table.c.id == row["id"]).values(past))

    await ctx.db.transact(work)
    await retention.prune(ctx)


async def counts(ctx, *tables):
    return [
        (await ctx.db.scalars(select(func.count()).select_from(metadata.tables[name])))[0] for name in tables
    ]


@pytest.fixture
async def broker(unswept, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 2)
    await unswept.offer("pool")
    return unswept


async def test_each_kind_goes_after_its_own_retention_and_contracts_stay(broker):
    for number, purchase in enumerate([False, False, False, True]):
        ended = await broker.reserve("local.pool", {"cpu": 1}, purchase=purchase, key=f"key-{number}")
        await broker.delete(f"/v1/reservations/{ended['id']}")
    standing = await broker.reserve("local.pool", {"cpu": 1}, purchase=True, durationSeconds=0)
    await broker.post("/v1/discoveries", {"solverID": "curious"})
    peer = await broker.new_token("peer", "peer", nodeId="peer")
    sale = await peer.post("/api/v2/reservations", {"flavorID": "pool"})
    await peer.delete(f"/api/v2/transactions/{sale['transactionID']}")
    ctx, tables = (
        broker.ctx,
        ("receipts", "reservations", "holds", "sales", "discoveries", "candidate_solvers", "contracts"),
    )
    (events,) = await counts(ctx, "events")

    await pass_days(ctx, 0.9)
    assert await counts(ctx, *tables) == [4, 5, 6, 1, 1, 1, 2]
    await pass_days(ctx, 28)
    assert await counts(ctx, *tables) == [0, 5, 6, 1, 1, 1, 2]
    await pass_days(ctx, 2)
    assert await counts(ctx, *tables, "events") == [0, 1, 2, 0, 0, 0, 2, events]
    await pass_days(ctx, 60)
    assert await counts(ctx, "events") == [0]
    assert (await broker.delete(f"/v1/contracts/{ended['contract']}"))["phase"] == "Ended"
    assert (await broker.delete(f"/v1/reservations/{standing['id']}"))["phase"] == "Released"


async def test_a_reservation_stays_while_its_cr_exists(broker):
    await reservation_service.reserve(
        broker.ctx, ADMIN, ReservationRequest(candidate="local.pool"), id="res-cr", origin="cr"
    )
    await broker.delete("/v1/reservations/res-cr")
    await pass_days(broker.ctx, 100)
    assert (await broker.delete("/v1/reservations/res-cr"))["phase"] == "Released"

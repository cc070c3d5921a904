import pytest
from sqlalchemy import text

from broker.reservation.audit import audit
from tests.support.brokers import run_cli

# A fault, its repair, and what the audit says of it.
FAULTS = [
    ("pools SET used_cpu = used_cpu - 1", "pools SET used_cpu = used_cpu + 1", "Pool local.pool counts"),
    ("pools SET overhang_gpu = 1", "pools SET overhang_gpu = 0", "shrinking explains gpu 1"),
    ("holds SET amounts_gpu = 1", "holds SET amounts_gpu = 0", "oversold by gpu 2"),
    ("accounts SET open_holds = 9", "accounts SET open_holds = 1", "The account of admin"),
    ("contracts SET phase = 'Ended'", "contracts SET phase = 'Active'", "is Ended and its hold is sold"),
    (
        "reservations SET phase = 'Purchased'",
        "reservations SET phase = 'Held' WHERE contract IS NULL",
        "is Purchased and its hold is held",
    ),
    (
        "holds SET expires_at = NULL",
        "holds SET expires_at = '2999-01-01 00:00:00' WHERE state = 'held'",
        "cannot expire",
    ),
]


@pytest.fixture
async def change(unswept):
    await unswept.offer("pool")
    for purchase in (True, False):
        await unswept.reserve("local.pool", {"cpu": "1"}, purchase=purchase)
    return lambda what: unswept.ctx.db.transact(lambda uow: uow.connection.execute(text(f"UPDATE {what}")))


async def test_each_kind_of_fault_is_found(unswept, change):
    for fault, repair, finding in FAULTS:
        await change(fault)
        assert finding in "\n".join(await audit(unswept.ctx.db))
        await change(repair)
        assert await audit(unswept.ctx.db) == []


@pytest.mark.engines("postgresql")
async def test_db_check_exits_with_1_on_a_fault(unswept, change):
    fault, repair, finding = FAULTS[0]
    await change(fault)
    failed = await run_cli("db", "check", **unswept.settings)
    await change(repair)
    passed = await run_cli("db", "check", **unswept.settings)

    assert (failed.returncode, finding in failed.stdout) == (1, True)
    assert (passed.returncode, "sound" in passed.stdout) == (0, True)

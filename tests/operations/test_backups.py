"""Runs the manual's backup and restore, and its steps for the contracts that changed after the backup."""

import asyncio
import sqlite3
import stat

import pytest

from broker.base.errors import SetupError
from broker.config.settings import Settings
from broker.operations import backup
from tests.allocation.market import buy
from tests.support import tools
from tests.support.client import ids

on_sqlite = pytest.mark.engines("sqlite")
ONE = {"cpu": "1"}
SECTIONS = {
    "sqlite": ("docs/guides/operations.md#back-up-sqlite", "docs/guides/operations.md#restore-sqlite"),
    "postgresql": (
        "docs/guides/operations.md#back-up-postgresql",
        "docs/guides/operations.md#restore-postgresql",
    ),
}


async def active(broker):
    return set(ids(await broker.items("/v1/contracts?phase=Active")))


async def test_a_backup_taken_during_claims_restores_all_that_was_acknowledged_before_it(
    engine, seller, buyer, reader, new_database
):
    back_up, restore = SECTIONS[engine]
    if engine == "postgresql":
        reader.variables["PATH"] = f"{tools.install('postgresql')}:{reader.variables['PATH']}"
    await seller.offer("far")
    await buyer.offer("near", "1000", "4000Gi", 100_000)
    await buyer.discover()
    bought = [await buy(buyer, "seller.far", ONE)]

    async def keep_buying():
        while not copying.done():
            bought.append(await buy(buyer, "local.near", {"cpu": "10m"}))
            await asyncio.sleep(0.005)

    before = {*bought, await buy(buyer, "local.near", ONE)}
    copying = asyncio.create_task(reader.follow(back_up, **buyer.settings))
    await asyncio.gather(copying, keep_buying(), keep_buying())
    late = await buy(buyer, "local.near", ONE)
    await buyer.stop()

    if url := new_database(migrated=False):
        buyer.settings["database_url"] = url
    assert "The ledger is sound" in await reader.follow(restore, **buyer.settings)
    await buyer.start()
    restored = await active(buyer)
    assert before <= restored
    assert late not in restored
    await buy(buyer, "seller.far", ONE)  # this needs the peer's token, and so the right key


async def restart_from(broker, folder):
    await broker.stop()
    broker.settings["data_dir"] = folder
    await broker.start()


@on_sqlite
async def test_a_restored_seller_and_its_buyer_agree_again_by_the_manuals_steps(
    seller, buyer, reader, tmp_path
):
    await seller.offer("pool")
    await buyer.discover()
    kept, ended = [await buy(buyer, resources=ONE) for _ in range(2)]
    revoked = await seller.new_token("revoked")
    backup.write(Settings(**seller.settings), tmp_path / "monday")
    forgotten = await buy(buyer, resources={"cpu": "4"})
    await buyer.delete(f"/v1/contracts/{ended}")
    await seller.delete("/v1/tokens/revoked")

    await restart_from(seller, tmp_path / "monday")
    listed = await reader.follow(
        "docs/guides/operations.md#after-a-restore", url=seller.url, token=seller.token
    )
    assert [id in listed for id in (kept, ended, forgotten)] == [True, True, False]
    assert await active(buyer) == {kept, forgotten}
    assert (await revoked.free("pool"))["cpu"] == "6"

    await buyer.delete(f"/v1/contracts/{forgotten}")
    again = await buy(buyer, resources={"cpu": "4"})
    await seller.delete(f"/v1/contracts/{ended}")
    assert await active(buyer) == await active(seller) == {kept, again}
    assert (await buyer.get(f"/v1/contracts/{forgotten}"))["phase"] == "Ended"


@on_sqlite
async def test_a_restored_buyer_learns_what_has_ended_but_not_what_it_has_bought(seller, buyer, tmp_path):
    await seller.offer("pool")
    await buyer.discover()
    kept, ended = [await buy(buyer, resources=ONE) for _ in range(2)]
    backup.write(Settings(**buyer.settings), tmp_path / "monday")
    forgotten = await buy(buyer, resources=ONE)
    await buyer.delete(f"/v1/contracts/{ended}")

    await restart_from(buyer, tmp_path / "monday")
    await buyer.until(f"/v1/contracts/{ended}", phase="Ended")
    assert (await active(buyer), await active(seller)) == ({kept}, {kept, forgotten})


@pytest.fixture
def data(tmp_path):
    """A data folder whose database has a schema that no release wrote."""
    (folder := tmp_path / "data").mkdir()
    database = sqlite3.connect(folder / "broker.db")
    database.execute("CREATE TABLE other (id)")
    database.close()
    for name in ("secret_key", "admin_token"):
        Settings(data_dir=folder).secret(name)
    return folder


@pytest.mark.parametrize(
    ("settings", "files"),
    [
        ({}, {"admin-token", "broker.db", "secret-key"}),
        ({"secret_key": "given"}, {"admin-token", "broker.db"}),
    ],
)
def test_a_backup_is_private_and_has_only_the_secrets_that_were_files(data, tmp_path, settings, files):
    folder = tmp_path / "it's ?#%"
    backup.write(Settings(data_dir=data, **settings), folder)
    assert {file.name for file in folder.iterdir()} == files
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


@pytest.mark.parametrize(
    ("damage", "settings", "target", "message"),
    [
        (None, {}, "data", "already exists"),
        (None, {}, "no/parent", "No such file or directory"),
        (None, {"database_url": "postgresql://unused"}, "monday", "pg_dump"),
        (lambda data: (data / "broker.db").unlink(), {}, "monday", "There is no database"),
        (lambda data: (data / "broker.db").write_text("x" * 5000), {}, "monday", "not a database"),
        (lambda data: (data / "secret-key").unlink(), {}, "monday", "useless without its key"),
    ],
)
def test_a_backup_that_fails_says_why_and_leaves_nothing(data, tmp_path, damage, settings, target, message):
    if damage:
        damage(data)
    before = set(tmp_path.rglob("*"))
    with pytest.raises(SetupError, match=message):
        backup.write(Settings(data_dir=data, **settings), tmp_path / target)
    assert set(tmp_path.rglob("*")) == before

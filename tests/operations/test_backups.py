"""Runs the manual's backup and restore."""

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
    assert "is reconciled" in await reader.follow("docs/guides/recovery.md#reconcile", **buyer.settings)
    await buyer.until("/v1/recovery", restored=False)
    restored = await active(buyer)
    assert before <= restored
    assert late not in restored
    await buy(buyer, "seller.far", ONE)  # this needs the peer's token, and so the right key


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

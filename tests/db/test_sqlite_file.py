"""A SQLite file that is damaged, readable by others, or swapped under a running broker."""

import contextlib
import os
import shutil
import sqlite3
import stat

import pytest

from api.app import create_app
from broker.base.errors import SetupError
from broker.config.settings import Settings
from tests.support.client import ids
from tests.support.waiting import eventually, free_port

pytestmark = pytest.mark.engines("sqlite")
PAGE = 4096
ONE = {"cpu": "1"}


def zero_page(file, number):
    with file.open("r+b") as stream:
        stream.seek((number - 1) * PAGE)
        stream.write(bytes(PAGE))


def zero_first_page_of(name):
    def damage(file):
        with contextlib.closing(sqlite3.connect(file)) as database:
            (page,) = database.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [name]).fetchone()
        zero_page(file, page)

    return damage


def cut(count):
    return lambda file: os.truncate(file, file.stat().st_size - count)


@pytest.fixture
async def backup(broker, command, tmp_path):
    await broker.offer("pool")
    await broker.reserve("local.pool", ONE, purchase=True)
    assert (await command(f"db backup {tmp_path / 'monday'}", **broker.settings))[0] == 0
    return tmp_path / "monday"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file: os.truncate(file, 0), "is empty: it has 0 bytes"),
        (cut(1000), "is damaged"),
        (cut(PAGE), "is damaged"),
        (lambda file: zero_page(file, 1), "is damaged"),
        (zero_first_page_of("events"), "is damaged"),
        (zero_first_page_of("tokens_by_hash"), "is damaged"),
    ],
    ids=["0 bytes", "1000 short", "a page short", "first page", "a table", "an index"],
)
async def test_every_command_names_a_damaged_file_in_one_line_and_leaves_it(backup, command, damage, message):
    damage(file := backup / "broker.db")
    damaged = file.read_bytes()
    commands = (
        "db check",
        "db upgrade",
        "db rotate-key",
        f"db backup {backup}2",
        f"serve --port {free_port()}",
    )
    for line in commands:
        code, printed = await command(line, data_dir=backup)
        assert (code, message in printed, printed.count("\n")) == (1, True, 1), (line, printed)
    assert file.read_bytes() == damaged


async def test_a_zeroed_page_at_the_end_of_a_long_value_is_found(backup, command):
    with contextlib.closing(sqlite3.connect(file := backup / "broker.db")) as database, database:
        database.execute("INSERT INTO key_values VALUES ('long', ?)", ["x" * 3 * PAGE + "the end"])
    zero_page(file, file.read_bytes().index(b"xthe end") // PAGE + 1)
    code, printed = await command("db check", data_dir=backup)
    assert (code, "key_values.value is overwritten with zeros" in printed) == (1, True), printed


async def test_a_check_creates_neither_a_database_nor_a_key(command, tmp_path):
    code, printed = await command("db check", data_dir=tmp_path)
    assert (code, "There is no database" in printed, list(tmp_path.iterdir())) == (1, True, [])


async def test_the_log_of_a_lost_database_is_not_applied_to_a_new_one(command, tmp_path):
    (tmp_path / "broker.db-wal").write_bytes(b"the latest commits")
    code, printed = await command("db upgrade", data_dir=tmp_path)
    assert (code, "broker.db-wal is still there" in printed) == (1, True)


def modes(folder):
    return {file.name: stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()}


async def test_the_files_are_private_in_a_folder_that_is_not(brokers, command, tmp_path):
    (folder := tmp_path / "shared").mkdir(mode=0o755)
    broker = await brokers.start(data_dir=folder, database_url="")
    private = dict.fromkeys(["broker.db", "broker.db-wal", "broker.db-shm", "secret-key"], 0o600)
    assert modes(folder) == private

    for file in folder.iterdir():
        file.chmod(0o644)
    await brokers.start(beside=broker)
    assert modes(folder) == private
    await command(f"db backup {tmp_path / 'monday'}", data_dir=folder)
    assert modes(tmp_path / "monday") == {"broker.db": 0o600, "secret-key": 0o600}


@pytest.mark.parametrize("name", ["", "broker.db", "broker.db-wal"], ids=["folder", "file", "log"])
@pytest.mark.parametrize("is_replaced", [False, True], ids=["moved", "replaced"])
async def test_a_broker_writes_nothing_while_its_files_are_away(broker, tmp_path, name, is_replaced):
    await broker.offer("pool")
    bought = [await broker.reserve("local.pool", ONE, purchase=True)]
    path = broker.settings["data_dir"] / name
    away = path.rename(tmp_path / "away")
    if is_replaced:
        (shutil.copy if name else shutil.copytree)(away, path)

    await broker.reserve("local.pool", ONE, purchase=True, expect=503)
    await broker.post("/v1/tokens", {"name": "late"}, expect=503)
    assert "moved, deleted or replaced" in (await broker.get("/readyz", expect=503))["detail"]
    assert path.exists() == is_replaced

    if is_replaced:
        path.rename(tmp_path / "copy")
    away.rename(path)
    await eventually(lambda: broker.get("/readyz"))
    bought.append(await broker.reserve("local.pool", ONE, purchase=True))
    await broker.stop()
    await broker.start()
    assert set(ids(await broker.items("/v1/reservations"))) == set(ids(bought))


async def test_a_broker_writes_nothing_once_a_backup_is_copied_over_its_file(broker, backup):
    file = broker.settings["data_dir"] / "broker.db"
    original = file.read_bytes()
    shutil.copyfile(backup / "broker.db", file)
    await broker.reserve("local.pool", ONE, purchase=True, expect=503)
    assert "moved, deleted or replaced" in (await broker.get("/readyz", expect=503))["detail"]
    file.write_bytes(original)  # for the audit at the end of the test


async def test_the_log_of_a_replaced_database_is_not_applied_to_a_backup(broker, backup, command):
    await broker.offer("later")
    shutil.copy(broker.settings["data_dir"] / "broker.db-wal", backup)
    before = (backup / "broker.db").read_bytes()
    settings = broker.settings | {"data_dir": backup, "database_url": ""}
    for line in ("db upgrade", "db check"):
        code, printed = await command(line, **settings)
        assert (code, "is from the database that it replaced" in printed) == (1, True)
    assert (backup / "broker.db").read_bytes() == before


async def test_a_restarted_worker_does_not_create_a_database(tmp_path):
    app = create_app(Settings(data_dir=tmp_path), upgrade=False)
    with pytest.raises(SetupError, match="There is no database"):
        async with app.router.lifespan_context(app):
            pass
    assert list(tmp_path.iterdir()) == []

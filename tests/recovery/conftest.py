import asyncio
import itertools
import os
from types import SimpleNamespace

import pytest

from broker import cli
from broker.config.settings import Settings
from broker.operations import backup
from tests.cli.conftest import run
from tests.console.conftest import visit
from tests.releases import dumps
from tests.support.brokers import environment

__all__ = ["run", "visit"]


@pytest.fixture
def db(monkeypatch, capsys):
    """Run `broker db …` with a broker's settings, check its exit code, and return what it prints."""

    async def db(broker, *arguments, expect=0, kubeconfig=os.devnull):
        with monkeypatch.context() as patch:
            for name, value in (environment(**broker.settings) | {"KUBECONFIG": str(kubeconfig)}).items():
                patch.setenv(name, value)
            capsys.readouterr()
            code = await asyncio.to_thread(cli.run, ("db", *arguments))
        text = "".join(capsys.readouterr())
        assert code == expect, text
        return text

    return db


@pytest.fixture
def backups(engine, new_database, tmp_path):
    """`take` and `restore` a broker's database, with `db backup` or with pg_dump."""
    numbers = itertools.count()

    async def take(broker):
        if engine == "postgresql":
            return await asyncio.to_thread(dumps.dump, broker.settings)
        folder = tmp_path / f"backup-{next(numbers)}"
        await asyncio.to_thread(backup.write, Settings(**broker.settings), folder)
        return folder

    async def restore(broker, taken, sql=""):
        await broker.stop()
        if engine == "postgresql":
            broker.settings["database_url"] = new_database(migrated=False)
            await asyncio.to_thread(dumps.execute, broker.settings, taken)
        else:
            broker.settings["data_dir"] = taken
        if sql:
            dumps.execute(broker.settings, sql)
        await broker.start()

    return SimpleNamespace(take=take, restore=restore)

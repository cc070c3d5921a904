import asyncio
import graphlib
import importlib
import pkgutil

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import CheckConstraint, inspect, text

import broker
from broker.base.errors import SetupError
from broker.config.settings import Settings
from broker.db import metadata
from broker.runtime.context import open_context
from tests.support.brokers import run_cli


@pytest.fixture
def empty(new_database, tmp_path):
    """The settings of a broker whose database has no tables."""
    url = new_database(migrated=False)
    return {"data_dir": tmp_path / "data"} | ({"database_url": url} if url else {})


@pytest.fixture(scope="module")
def tables():
    for module in pkgutil.walk_packages(broker.__path__, "broker."):
        if not module.name.startswith(("broker.cli", "broker.operator")):
            importlib.import_module(module.name)
    return metadata.tables


async def test_the_migrations_build_what_the_models_describe(empty, tables):
    def compare(connection):
        # Alembic does not compare check constraints.
        checks = {c["name"] for table in tables for c in inspect(connection).get_check_constraints(table)}
        return compare_metadata(MigrationContext.configure(connection), metadata), checks

    async with open_context(Settings(**empty)) as ctx, ctx.db.snapshot() as connection:
        differences, checks = await connection.run_sync(compare)
    assert differences == []
    assert checks == {
        c.name for t in tables.values() for c in t.constraints if isinstance(c, CheckConstraint)
    }


def test_foreign_keys_form_no_cycle(tables):
    graph = {name: {key.column.table.name for key in table.foreign_keys} for name, table in tables.items()}
    order = list(graphlib.TopologicalSorter(graph).static_order())
    assert (
        order.index("pools") < order.index("holds") < order.index("contracts") < order.index("reservations")
    )
    assert graph["candidates"] == {"pools"}


async def test_processes_that_start_at_once_migrate_once_and_agree_on_their_secret(empty):
    runs = await asyncio.gather(*(run_cli("db", "upgrade", **empty) for _ in range(3)))
    assert [(run.returncode, run.stderr) for run in runs] == [(0, "")] * 3
    async with open_context(Settings(**empty), upgrade=False) as ctx:
        assert len(await ctx.db.rows(text("SELECT * FROM alembic_version"))) == 1


async def test_a_database_of_another_release_or_currency_is_refused(empty):
    async def start(*, upgrade=True, then="SELECT 1", **settings):
        async with open_context(Settings(**empty, **settings), upgrade=upgrade) as ctx:
            await ctx.db.transact(lambda book: book.connection.execute(text(then)))
            return ctx.node_id

    with pytest.raises(SetupError, match="broker db upgrade"):
        await start(upgrade=False)
    assert await start() == await start()
    with pytest.raises(SetupError, match="keeps its costs in EUR"):
        await start(currency="USD")
    await start(then="UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(SetupError, match="newer release"):
        await start()

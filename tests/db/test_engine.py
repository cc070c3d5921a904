import pytest
from sqlalchemy import text

from broker.base.errors import SetupError
from broker.config.settings import Settings
from broker.runtime.context import open_context
from tests.support.waiting import free_port


async def test_commits_are_synchronous(broker, engine):
    query, durable = {"sqlite": ("PRAGMA synchronous", 2), "postgresql": ("SHOW synchronous_commit", "on")}[
        engine
    ]
    assert await broker.ctx.db.scalars(text(query)) == [durable]


@pytest.mark.parametrize(
    "url",
    [
        "mysql://me:hunter2@127.0.0.1/broker",
        "sqlite",
        "sqlite://",
        "sqlite://me:hunter2@127.0.0.1/broker.db",
        "sqlite:///{folder}/missing/broker.db",
        "sqlite:///{folder}/notes.txt",
        "postgres://me:hunter2@127.0.0.1:{closed}/broker",
        "postgresql://me:hunter2@127.0.0.1:port/broker",
        "postgresql://me:hunter2@127.0.0.1:99999/broker",
        "postgresql://me:hunter2@127.0.0.1:{closed}/broker?sslmode=always",
        "postgresql://me:hunter2@127.0.0.1:{open}/postgres",
        "postgresql://broker:hunter2@127.0.0.1:{open}/missing",
        "postgresql://broker:hunter2@127.0.0.1:{open}/postgres?pool_size=5",
    ],
)
async def test_a_url_that_cannot_work_is_named_without_its_password(url, tmp_path, request):
    (tmp_path / "notes.txt").write_text("Not a database. " * 100)
    port = request.getfixturevalue("postgres").port if "{open}" in url else None
    url = url.format(folder=tmp_path, closed=free_port(), open=port)
    with pytest.raises(SetupError, match="BROKER_DATABASE_URL") as refusal:
        async with open_context(Settings(data_dir=tmp_path, database_url=url)):
            pass
    assert "hunter2" not in str(refusal.value)

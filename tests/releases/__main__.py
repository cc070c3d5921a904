"""`make baseline`: records this version's interface, migrations and databases."""

import asyncio
import contextlib
import logging
import sys
import tempfile
from pathlib import Path

import aiohttp

import broker
from tests.releases import FOLDER, dumps, interface, migration_checksums, story
from tests.support.brokers import Brokers
from tests.support.postgres import Postgres


@contextlib.asynccontextmanager
async def _brokers(new_database):
    async with aiohttp.ClientSession() as http:
        with tempfile.TemporaryDirectory() as folder:
            brokers = Brokers(http, Path(folder), new_database)
            try:
                yield brokers
            finally:
                await brokers.close()


async def _record():
    files = {"migrations.sha256": "\n".join(migration_checksums()) + "\n"}
    async with _brokers(lambda: None) as brokers:
        files["interface.json"] = interface.as_text(await interface.describe(await brokers.start()))
    with Postgres() as postgres:
        for engine, new_database in (("sqlite", lambda: None), ("postgresql", postgres.new_database)):
            async with _brokers(new_database) as brokers:
                home, recorded = await story.write(brokers)
                files[f"{engine}.sql"] = dumps.dump(home.settings)
                files[f"{engine}.json"] = interface.as_text(recorded)
    return files


if __name__ == "__main__":
    release = FOLDER / broker.__version__
    if release.exists():
        sys.exit(
            f"{release.name} has its baseline. Raise the version, or if it is unreleased, delete {release}."
        )
    logging.disable(logging.WARNING)  # the story loses a reply on purpose
    recorded = asyncio.run(_record())
    release.mkdir()
    for name, text in recorded.items():
        (release / name).write_text(text)
    print(f"Wrote {release}.")

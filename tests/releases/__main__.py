"""`make baseline`: records this version's sample databases and the checksums of its migrations."""

import asyncio
import contextlib
import logging
import shutil
import sys
import tempfile
from pathlib import Path

import aiohttp

import broker
from tests.releases import FOLDER, migration_checksums, single_broker_sample, trade_sample
from tests.support.brokers import Brokers
from tests.support.cluster import ControlPlane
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


async def record(folder):
    (folder / "migrations.sha256").write_text("\n".join(migration_checksums()) + "\n")
    with Postgres() as postgres, ControlPlane() as plane:
        for engine, new_database in (("sqlite", lambda: None), ("postgresql", postgres.new_database)):
            async with _brokers(new_database) as brokers:
                await single_broker_sample.record(brokers, folder, engine)
            async with _brokers(new_database) as brokers:
                await trade_sample.record(brokers, plane, folder, engine)


if __name__ == "__main__":
    release = FOLDER / broker.__version__
    if release.exists():
        sys.exit(f"{release.name} has samples. Raise the version, or if it is unreleased, delete {release}.")
    logging.disable(logging.WARNING)  # the samples lose replies on purpose
    with tempfile.TemporaryDirectory() as scratch:  # so that a failure leaves no incomplete release
        (draft := Path(scratch) / release.name).mkdir()
        asyncio.run(record(draft))
        shutil.move(draft, release)
    print(f"Wrote {release}.")

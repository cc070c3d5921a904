"""The real migrations run once for each engine, and every test's database is a copy of the result."""

import asyncio
import functools
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from broker.db import Database, migrate


def upgrade(url):
    async def run():
        db = Database(url)
        try:
            await migrate.upgrade(db)
        finally:
            await db.close()

    with ThreadPoolExecutor(1) as thread:  # the caller may be inside an event loop
        thread.submit(asyncio.run, run()).result()


@functools.cache
def migrated_sqlite():
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "broker.db"
        upgrade(f"sqlite:///{file}")
        return file.read_bytes()

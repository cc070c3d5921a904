"""Runs the baseline, OpenStack Placement, in its own virtual environment on the benchmark's PostgreSQL."""

import asyncio
import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import aiohttp

from benchmarks.load import Request, output_of, wrk
from tests.support import tools
from tests.support.postgres import Postgres
from tests.support.waiting import eventually, free_port

PROVIDERS = 1000
_PACKAGES = ["openstack-placement==16.0.0", "psycopg2-binary", "gunicorn"]
_HEADERS = {
    "x-auth-token": "admin",
    "openstack-api-version": "placement 1.39",
    "content-type": "application/json",
}
_PROVIDER = "00000000-0000-4000-8000-{}"

LISTING = Request(
    "GET", "/allocation_candidates?resources=VCPU:1,MEMORY_MB:256,DISK_GB:10&limit=50", _HEADERS
)


def claim(spread: int) -> Request:
    body = {
        "allocations": {_PROVIDER.format("@PADDED"): {"resources": {"VCPU": 1, "MEMORY_MB": 256}}},
        "project_id": "bench",
        "user_id": "bench",
        "consumer_generation": None,
        "consumer_type": "INSTANCE",
    }
    return Request("PUT", "/allocations/@UUID", _HEADERS, json.dumps(body), expect=204, spread=spread)


class Placement:
    def __init__(self, postgres: Postgres, http: aiohttp.ClientSession, folder: Path) -> None:
        self._postgres, self._http, self._folder = postgres, http, folder
        self._bin = tools.FOLDER / "placement" / "bin"
        self._environment = os.environ | {"OS_PLACEMENT_CONFIG_DIR": str(folder)}
        self.url = f"http://127.0.0.1:{free_port()}"
        self.workers = 2

    async def prepare(self) -> None:
        """Install it, create its resource providers, and find its best number of workers."""
        if not (self._bin / "gunicorn").exists():
            await output_of(sys.executable, "-m", "venv", self._bin.parent)
            await output_of(self._bin / "pip", "install", "--quiet", *_PACKAGES)
        database = self._postgres.new_database(migrated=False).replace("://", "+psycopg2://")
        settings = f"[api]\nauth_strategy = noauth2\n[placement_database]\nconnection = {database}\n"
        (self._folder / "placement.conf").write_text(settings)
        await output_of(self._bin / "placement-manage", "--config-dir", self._folder, "db", "sync")
        await self.start()
        try:
            await asyncio.gather(*(self._add_providers(range(first, PROVIDERS, 4)) for first in range(4)))
        finally:
            await self.stop()
        self._postgres.sql("ANALYZE", database.rpartition("/")[2])
        rates = {}
        for self.workers in (2, 3, 5):
            await self.start()
            try:
                rates[self.workers] = (await wrk(self.url, claim(PROVIDERS), 5)).rate
            finally:
                await self.stop()
        self._postgres.sql("TRUNCATE allocations, consumers; ANALYZE", database.rpartition("/")[2])
        self.workers = max(rates, key=rates.__getitem__)
        print(
            f"  Placement's claims/s by workers: { {n: round(rate) for n, rate in rates.items()} }",
            flush=True,
        )

    async def start(self) -> None:
        # Its WSGI module reads sys.argv, where it must not find gunicorn's arguments.
        options = f"--bind {self.url.removeprefix('http://')} --workers {self.workers}"
        entry = "import sys; del sys.argv[1:]\nfrom placement.wsgi.api import application\n"
        (self._folder / "placement_entry.py").write_text(entry)
        with (self._folder / "placement.log").open("a") as log:
            self._process = subprocess.Popen(
                [self._bin / "gunicorn", "placement_entry:application"],
                env=self._environment | {"GUNICORN_CMD_ARGS": options},
                cwd=self._folder,
                stdout=log,
                stderr=log,
            )
        await eventually(self._answers, seconds=120)
        await asyncio.sleep(self.workers / 2)  # for the other workers to finish their imports

    async def stop(self) -> None:
        self._process.terminate()
        await asyncio.to_thread(self._process.wait)

    async def listed(self) -> int:
        async with self._http.get(self.url + LISTING.path, headers=_HEADERS) as reply:
            return len((await reply.json())["allocation_requests"])

    async def _answers(self) -> bool:
        if self._process.poll() is not None:
            raise RuntimeError((self._folder / "placement.log").read_text()[-3000:])
        with contextlib.suppress(aiohttp.ClientError):
            async with self._http.get(self.url) as reply:
                return reply.ok
        return False

    async def _add_providers(self, numbers: range) -> None:
        inventories = {name: {"total": 10**8} for name in ("VCPU", "MEMORY_MB", "DISK_GB")}
        for number in numbers:
            uuid = _PROVIDER.format(f"{number:012}")
            await self._send("POST", "/resource_providers", {"name": f"p{number}", "uuid": uuid})
            body = {"resource_provider_generation": 0, "inventories": inventories}
            await self._send("PUT", f"/resource_providers/{uuid}/inventories", body)

    async def _send(self, method: str, path: str, body: object) -> None:
        async with self._http.request(method, self.url + path, json=body, headers=_HEADERS) as reply:
            reply.raise_for_status()

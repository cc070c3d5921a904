"""A database as SQL text, by each engine's own means."""

import contextlib
import json
import re
import sqlite3
import subprocess

from broker.config.settings import Settings
from tests.support import tools


def dump(settings):
    url = Settings(**settings).database()
    if url.startswith("sqlite"):
        with _sqlite(url) as connection:
            return "\n".join(connection.iterdump()) + "\n"
    text = _run("pg_dump", "--no-owner", "--no-privileges", url)
    return re.sub(r"^(--.*|\\(un)?restrict .*|)\n", "", text, flags=re.MULTILINE)


def load(release, engine, settings, peer_url):
    """Fill an empty database, with its peer now at `peer_url`. Return what was recorded with it."""
    recorded = (release / f"{engine}.json").read_text()
    then = json.loads(recorded)["facts"]["peerUrl"]
    text, url = (
        (release / f"{engine}.sql").read_text().replace(then, peer_url),
        Settings(**settings).database(),
    )
    if engine == "sqlite":
        with _sqlite(url) as connection:
            connection.executescript(text)
    else:
        _run("psql", "-Xq", "--single-transaction", "-v", "ON_ERROR_STOP=1", "-f", "-", url, input=text)
    return json.loads(recorded.replace(then, peer_url))


def _sqlite(url):
    return contextlib.closing(sqlite3.connect(url.removeprefix("sqlite:///")))


def _run(program, *arguments, input=None):
    command = [tools.install("postgresql") / program, *arguments]
    done = subprocess.run(command, input=input, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout

"""Dumps a database to SQL text and restores it, with each engine's own tools."""

import contextlib
import json
import re
import sqlite3
import subprocess

from broker.config.settings import Settings
from broker.db import identity
from tests.support import tools


def dump(settings):
    url = Settings(**settings).database()
    if url.startswith("sqlite"):
        with _sqlite(url) as connection:
            return "\n".join(connection.iterdump()) + "\n"
    text = _run("pg_dump", "--no-owner", "--no-privileges", url)
    return re.sub(r"^(--.*|\\(un)?restrict .*|)\n", "", text, flags=re.MULTILINE)


def sample(settings):
    """Return a dump that opens as the original database. Any other dump counts as restored."""
    execute(settings, f"DELETE FROM key_values WHERE id = '{identity.KEY}';")
    return dump(settings)


def execute(settings, script):
    """Run SQL statements, such as a dump, without starting a broker that would migrate the database."""
    url = Settings(**settings).database()
    if url.startswith("sqlite"):
        with _sqlite(url) as connection:
            connection.executescript(script)
    else:
        _run("psql", "-Xq", "--single-transaction", "-v", "ON_ERROR_STOP=1", "-f", "-", url, input=script)


def as_json(sections):
    """Return a mapping of mappings as JSON, with one line for each entry."""

    def section(entries):
        lines = (
            f"{json.dumps(name)}:{json.dumps(entry, separators=',:')}" for name, entry in entries.items()
        )
        return "{\n" + ",\n".join(lines) + "\n}"

    return "{" + ",\n".join(f'"{name}":{section(entries)}' for name, entries in sections.items()) + "}\n"


def _sqlite(url):
    return contextlib.closing(sqlite3.connect(url.removeprefix("sqlite:///")))


def _run(program, *arguments, input=None):
    command = [tools.install("postgresql") / program, *arguments]
    done = subprocess.run(command, input=input, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout

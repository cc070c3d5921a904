import asyncio
import os

import pytest

from broker import cli
from tests.support.brokers import environment


@pytest.fixture
def command(capsys, monkeypatch):
    """Run a command in this process with only these settings. Return its exit code and all that it prints."""

    async def run(line, **settings):
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", environment(**settings))
            capsys.readouterr()
            code = await asyncio.to_thread(cli.run, line.split())
        return code, "".join(capsys.readouterr())

    return run

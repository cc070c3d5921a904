import pytest

from broker.config.settings import Settings
from broker.runtime.context import open_context


@pytest.fixture
async def bare_ctx(brokers):
    """A context with no server. A server's audit would report that these sales have no contracts."""
    async with open_context(Settings(**brokers.settings("home"))) as ctx:
        yield ctx

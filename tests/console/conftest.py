import pytest

from tests.console.visitor import Visitor


@pytest.fixture
async def visit(caplog):
    """Return a function that opens the console of a client's broker, by default signed in with its token."""
    visitors = []

    async def start(client, *, signed_in=True):
        visitors.append(visitor := Visitor(client.url))
        if signed_in:
            await visitor.sign_in(client.token)
        return visitor

    yield start
    for visitor in visitors:
        await visitor.http.close()
    assert [
        record.exc_text for record in caplog.get_records("call") if record.name.startswith("api.admin")
    ] == []


@pytest.fixture
async def admin(visit, broker):
    return await visit(broker)

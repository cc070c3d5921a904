"""Responses that take an unusual path: unexpected exceptions, and responses without a body."""

import pytest

from tests.limits.raw_http import raw_connection, request_head

pytestmark = pytest.mark.engines("sqlite")


async def test_an_unexpected_exception_gives_a_problem_document_without_its_cause(broker, monkeypatch):
    monkeypatch.setattr("broker.auth.tokens.page", lambda *_: {}["hush"])
    reply = await broker.send("GET", "/v1/tokens", headers={"X-Request-Id": "order-17"})
    assert (reply.status, reply.headers["Content-Type"]) == (500, "application/problem+json")
    assert reply.body["detail"] == "The broker failed. Its log has the cause."
    assert "hush" not in str(reply.body)
    assert reply.headers["X-Request-Id"] == "order-17"
    assert 'route="/v1/tokens",status="500"' in await broker.get("/metrics")


async def test_responses_without_a_body_leave_the_connection_usable(broker):
    statuses = {"HEAD /admin/sign-in": 200, "HEAD /v1/none": 404, "GET /api/v2/flavors": 204}
    async with raw_connection(broker) as client:
        for line, status in statuses.items():
            client.writer.write(request_head(broker, line))
            assert (await client.reader.readuntil(b"\r\n\r\n")).startswith(b"HTTP/1.1 %d" % status)
        client.writer.write(request_head(broker, "GET /v1/flavors"))
        assert (await client.reply()).body == {"items": []}

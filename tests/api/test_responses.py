"""What the short ways to a route and to the socket must not change."""

import pytest

from tests.limits.raw_http import raw_connection, request_head

pytestmark = pytest.mark.engines("sqlite")


async def test_a_crash_in_a_route_is_a_problem_document_that_keeps_its_cause_to_the_log(broker, monkeypatch):
    monkeypatch.setattr("broker.auth.tokens.page", lambda *_: {}["hush"])
    reply = await broker.send("GET", "/v1/tokens")
    assert (reply.status, reply.headers["Content-Type"]) == (500, "application/problem+json")
    assert reply.body["detail"] == "The broker failed. Its log has the cause."
    assert "hush" not in str(reply.body)


async def test_answers_without_a_body_arrive_and_leave_the_connection_usable(broker):
    statuses = {"HEAD /admin/sign-in": 200, "HEAD /v1/none": 404, "GET /api/v2/flavors": 204}
    async with raw_connection(broker) as client:
        for line, status in statuses.items():
            client.writer.write(request_head(broker, line))
            assert (await client.reader.readuntil(b"\r\n\r\n")).startswith(b"HTTP/1.1 %d" % status)
        client.writer.write(request_head(broker, "GET /v1/flavors"))
        assert (await client.reply()).body == {"items": []}

"""An HTTP client for one broker and one token. A call fails the test unless it gets the status it expects."""

import json
from typing import Any, NamedTuple

from yarl import URL

from tests.support.waiting import eventually


class Reply(NamedTuple):
    status: int
    body: Any
    headers: Any


def flavor(cpu="8", memory="32Gi", pods=110, *, price=None, capacity=(), **fields):
    """Return a flavor's request body. `price` may be a bare amount, which means euros per hour."""
    body = {
        "architecture": "amd64",
        "capacity": {"cpu": cpu, "memory": memory, "pods": pods, **dict(capacity)},
    }
    if price is not None:
        body["price"] = price if isinstance(price, dict) else {"amount": price, "currency": "EUR"}
    return body | fields


def at(reservation):
    """Return the reservation's path."""
    return f"/v1/reservations/{reservation['id']}"


def ids(items):
    return [item["id"] for item in items]


class Client:
    def __init__(self, http, url, token):
        self.http, self.url, self.token = http, url, token

    async def send(self, method, path, body=None, *, key=None, headers=(), data=None):
        headers = ({"Authorization": f"Bearer {self.token}"} if self.token else {}) | dict(headers)
        headers |= {"Idempotency-Key": key} if key else {}
        url = URL(self.url + path, encoded=True)
        async with self.http.request(method, url, json=body, data=data, headers=headers) as response:
            text = await response.text()
            is_json = "json" in response.content_type and text
            return Reply(response.status, json.loads(text) if is_json else text, response.headers)

    async def call(self, method, path, body=None, *, expect=(200, 201), **options):
        reply = await self.send(method, path, body, **options)
        expected = (expect,) if isinstance(expect, int) else expect
        assert reply.status in expected, f"{method} {path} answered {reply.status}: {reply.body}"
        return reply.body

    def get(self, path, **options):
        return self.call("GET", path, **options)

    def post(self, path, body=None, **options):
        return self.call("POST", path, body, **options)

    def put(self, path, body=None, **options):
        return self.call("PUT", path, body, **options)

    def patch(self, path, body=None, **options):
        return self.call("PATCH", path, body, **options)

    def delete(self, path, **options):
        return self.call("DELETE", path, **options)

    async def items(self, path):
        """Return the items of all pages of a list."""
        path += f"{'&' if '?' in path else '?'}limit=1000"
        page = await self.get(path)
        items = page["items"]
        while "next" in page:
            page = await self.get(f"{path}&cursor={page['next']}")
            items += page["items"]
        return items

    async def until(self, path, **fields):
        """Wait until the object has these fields. None matches an absent field."""

        async def check():
            found = await self.get(path)
            assert {name: found.get(name) for name in fields} == fields, found
            return found

        return await eventually(check)

    def offer(self, name, *size, **fields):
        return self.put(f"/v1/flavors/{name}", flavor(*size, **fields))

    async def free(self, name):
        return (await self.get(f"/v1/flavors/{name}"))["free"]

    def discover(self, **selector):
        return self.post("/v1/discoveries", {"selector": selector}, expect=201)

    def reserve(self, candidate, resources=None, *, expect=201, key=None, **fields):
        body = {"candidate": candidate, **({"resources": resources} if resources else {}), **fields}
        return self.post("/v1/reservations", body, expect=expect, key=key)

    async def new_token(self, name, role="user", **fields):
        """Create a token, and return a client that uses it."""
        created = await self.post("/v1/tokens", {"name": name, "role": role, **fields}, expect=201)
        return Client(self.http, self.url, created["token"])

import asyncio
import re

import pytest

from tests.support.client import Client, at, ids
from tests.support.waiting import eventually

POOL = "local.pool"
sqlite_only = pytest.mark.engines("sqlite")


def roles_for(method, path):
    """The rule as docs/api.md gives it, written apart from the routes' own."""
    if path.startswith("/api/v2"):
        return {"peer"}
    if path.startswith("/v1/tokens") or path.endswith("/settle"):
        return set()
    if method == "get":
        return {"viewer", "user"}
    return {"user"} if path.split("/")[2] in ("discoveries", "reservations", "contracts") else set()


@sqlite_only
async def test_every_route_needs_a_token_and_admits_only_its_roles(broker):
    callers = {role: await broker.new_token(role, role) for role in ("viewer", "user")}
    callers["peer"] = await broker.new_token("peer", "peer", nodeId="far")
    strangers = [Client(broker.http, broker.url, token) for token in (None, "brk_unknown")]
    nouns = "flavors|peers|tokens|rates|candidates|discoveries|reservations|contracts|events|transactions"

    checked = 0
    for path, operations in (await broker.get("/openapi.json"))["paths"].items():
        for method in operations if path.startswith(("/v1", "/api")) else ():
            address = re.sub(r"\{\w+\}", "none", path)
            for stranger in strangers:
                assert (await stranger.send(method, address)).status == 401, (method, path)
            if re.match(rf"/(v1|api/v2)/({nouns})\b", path):
                admitted = {r for r, c in callers.items() if (await c.send(method, address)).status != 403}
                assert admitted == roles_for(method, path), (method, path)
                checked += 1
    assert checked > 40


async def test_a_user_sees_and_changes_only_their_own(broker):
    await broker.offer("pool")
    owner, other = await broker.new_token("owner"), await broker.new_token("other")
    viewer = await broker.new_token("auditor", "viewer")
    discovery = await owner.discover(cpu="1")
    bought = await owner.reserve(POOL, {"cpu": "1"}, purchase=True)

    for path in (at(bought), f"/v1/contracts/{bought['contract']}", f"/v1/discoveries/{discovery['id']}"):
        await other.get(path, expect=404)
        await other.delete(path, expect=404)
        collection, _, id = path.rpartition("/")
        assert [ids(await who.items(collection)) for who in (other, owner, viewer)] == [[], [id], [id]]
    for action in ("purchase", "renew"):
        await other.post(f"{at(bought)}/{action}", expect=404)
    await other.post("/v1/reservations", {"discovery": discovery["id"]}, expect=404)
    assert await other.items("/v1/events") == []
    assert {event["owner"] for event in await owner.items("/v1/events")} == {"owner"}
    assert await owner.get(at(bought)) == bought


async def test_a_limit_counts_holds_and_contracts_over_all_flavors_even_in_a_race(broker):
    for name in "ab":
        await broker.offer(name)
    user = await broker.new_token("web", limits={"cpu": "5"})
    bought = await user.reserve("local.a", {"cpu": "2"}, purchase=True)

    claims = [user.reserve(f"local.{name}", {"cpu": "1"}, expect=(201, 409)) for name in "ab" * 5]
    refusals = [reply for reply in await asyncio.gather(*claims) if "code" in reply]
    facts = [(r["code"], r["constraint"], r["asked"], r["used"], r["limit"]) for r in refusals]
    assert facts == [("limit-exceeded", "cpu", "1", "5", "5")] * 7

    await user.delete(at(bought))
    await user.reserve("local.b", {"cpu": "2"})


@sqlite_only
async def test_a_limit_on_holds_ends_with_the_purchase_and_can_be_changed(broker):
    await broker.offer("pool")
    user = await broker.new_token("web", limits={"holds": 1})
    held = await user.reserve(POOL, {"cpu": "1"})
    assert (await user.reserve(POOL, {"cpu": "1"}, expect=409))["constraint"] == "holds"
    await user.post(f"{at(held)}/purchase")
    await user.reserve(POOL, {"cpu": "1"})

    assert "limits" not in await broker.put("/v1/tokens/web/limits", {})
    await user.reserve(POOL, {"cpu": "1"})


async def test_a_revoked_token_stops_working_in_every_server_and_its_contract_stands(brokers, broker):
    await broker.offer("pool")
    user = await broker.new_token("web")
    elsewhere = Client(user.http, (await brokers.start(beside=broker)).url, user.token)
    bought = await elsewhere.reserve(POOL, purchase=True)

    await broker.delete("/v1/tokens/web")
    await user.get(at(bought), expect=401)
    await eventually(lambda: elsewhere.get(at(bought), expect=401))
    assert (await (await broker.new_token("web")).get(at(bought)))["phase"] == "Purchased"


@sqlite_only
async def test_a_name_that_already_owns_things_cannot_be_given_to_a_token(broker):
    await broker.new_token("web")
    for name in ("web", "admin", "system", "anonymous"):
        await broker.post("/v1/tokens", {"name": name}, expect=409)
    await broker.post("/v1/tokens", {"name": "peer:far"}, expect=422)
    assert [token["name"] for token in await broker.items("/v1/tokens")] == ["web"]

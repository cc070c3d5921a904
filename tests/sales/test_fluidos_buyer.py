"""The seller's REAR routes, called the way that FLUIDOS Node calls them."""

import pytest

from broker.base.names import is_name
from tests.support.client import Client, flavor
from tests.support.waiting import eventually, seconds_between

pytestmark = pytest.mark.engines("sqlite")

FLAVORS = "/api/v2/flavors"
IDENTITY = {
    "ID": "n0de",
    "IP": "127.0.0.1:1",
    "domain": "fluidos.eu",
    "additionalInformation": {"liqoID": "l"},
}


@pytest.fixture
async def seller(brokers):
    return await brokers.start("seller", rear_anonymous="trade", max_contract_seconds=7200)


@pytest.fixture
def node(seller):
    return Client(seller.http, seller.url, None)


def reserve(client, name="pool", *, expect=200, key=None, broker=None, **data):
    configuration = {"type": "k8slice", "data": data} if data else None
    body = {"flavorID": name, "buyerID": IDENTITY, "configuration": configuration, "broker": broker}
    return client.post("/api/v2/reservations", body, expect=expect, key=key)


def purchase(client, transaction, expect=200):
    return client.post(f"/api/v2/transactions/{transaction['transactionID']}/purchase", {}, expect=expect)


async def names(client, path):
    return [flavor["flavorID"] for flavor in await client.get(FLAVORS + path, expect=(200, 204))]


async def test_what_is_free_is_advertised_in_the_nodes_spelling(seller, node):
    await node.get(FLAVORS, expect=204)
    await seller.offer("pool", price="0.80", location={"country": "IT"}, step={"cpu": "1"}, node="worker-7")
    await seller.reserve("local.pool", {"cpu": "2"})

    (advert,) = await node.get(FLAVORS)
    data = advert["type"]["data"]
    size = {"architecture": "amd64", "cpu": "6", "memory": "24Gi", "pods": "83", "storage": "0"}
    assert (advert["type"]["name"], data["charateristics"]) == ("k8slice", size)
    assert data["policies"]["partitionability"]["cpuStep"] == "1"
    assert advert["price"] == {"amount": "0.80", "currency": "EUR", "period": "hour"}
    assert (advert["location"], advert["availability"]) == ({"altitude": "IT"}, True)
    assert (advert["owner"]["ID"], advert["owner"]["IP"]) == ("seller", f"127.0.0.1:{seller.port}")
    assert "worker-7" not in str(advert)


async def test_the_nodes_filters_are_understood(seller, node):
    service = {"name": "db", "category": "database", "tags": ["sql"]}
    flavors = {
        "arm": flavor("4", architecture="arm64", pods=50),
        "big": flavor("64", "256Gi", capacity={"storage": "1Ti"}),
        "db": {"type": "Service", "capacity": {"instances": 1}, "service": service},
    }
    await seller.put("/v1/flavors", {"flavors": flavors})
    queries = {
        "": ["arm", "big", "db"],
        "/k8slice": ["arm", "big"],
        "/k8slices?filter[cpu][range][min]=5": ["big"],
        "/k8slice?filter%5Bcpu%5D%5Brange%5D%5Bmax%5D=5": ["arm"],
        "/k8slice?filter[memory][range][min]=1Gi&filter[memory][range][max]=32Gi": ["arm"],
        "/k8slice?filter[pods][match]=110": ["big"],
        "/k8slice?filter[architecture][match]=aarch64": ["arm"],
        "/k8slice?[storage][range][min]=1Gi": ["big"],
        "/k8slice?filter[cpu][range][min]=65": [],
        "/service?filter[category][match]=database&filter[tags][match]=sql": ["db"],
        "/service?filter[tags][match]=cache": [],
    }
    assert {query: await names(node, query) for query in queries} == queries
    for query in ("filter[cpu][match]=lots", "filter[colour][match]=red"):
        await node.get(f"{FLAVORS}/k8slice?{query}", expect=422)


@pytest.mark.engines("sqlite", "postgresql")
async def test_a_node_buys_a_slice_and_then_all_that_is_left(seller, node):
    await seller.offer("pool", capacity={"gpu": 2})
    held = await reserve(
        node, cpu="2", memory="1Gi", pods="10", gpu={"model": "", "cores": "1", "memory": "0"}
    )
    contract = await purchase(node, held)
    assert await purchase(node, held) == contract
    assert (contract["buyerID"], contract["buyerClusterID"]) == (IDENTITY, "l")
    assert (contract["flavor"]["flavorID"], contract["configuration"]) == ("pool", held["configuration"])
    assert is_name(contract["contractID"])
    assert is_name(contract["transactionID"])
    assert await seller.free("pool") == {"cpu": "6", "memory": "31Gi", "pods": 100, "gpu": 1}

    assert (await reserve(node))["configuration"]["data"]["cpu"] == "6"
    await node.get(FLAVORS, expect=204)
    await reserve(node, expect=409)
    await reserve(node, "unknown", expect=404)
    await seller.reserve("local.pool", {"cpu": "1"}, expect=409)


async def test_a_late_purchase_gets_408(seller, node):
    await seller.offer("pool")
    held = await reserve(node, broker={"holdSeconds": 1})
    await eventually(lambda: names(node, ""))
    assert (await purchase(node, held, expect=408))["code"] == "hold-expired"


async def test_the_seller_caps_both_durations(seller, node):
    await seller.offer("pool")
    held = await reserve(node, broker={"holdSeconds": 86400, "durationSeconds": 0})
    assert held["broker"]["secondsLeft"] == 3600
    sold = await seller.get(f"/v1/contracts/{(await purchase(node, held))['contractID']}")
    assert seconds_between(sold["createdAt"], sold["expiresAt"]) == 7200


@pytest.mark.parametrize(("mode", "listing"), [("off", 401), ("read", 200)])
async def test_a_node_with_no_token_may_do_only_what_the_setting_allows(brokers, mode, listing):
    seller = await brokers.start(rear_anonymous=mode)
    await seller.offer("pool")
    node = Client(seller.http, seller.url, None)
    await node.get(FLAVORS, expect=listing)
    await reserve(node, expect=401)
    await node.get("/v1/flavors", expect=401)
    await Client(seller.http, seller.url, "wrong").get(FLAVORS, expect=401)


async def test_the_token_names_the_buyer_and_no_other_can_touch_its_sales(seller, node):
    await seller.offer("pool")
    milan, oslo = [await seller.new_token(name, "peer", nodeId=name) for name in ("milan", "oslo")]
    held = await reserve(milan, key="k")
    assert held["buyer"]["ID"] == "milan"
    contract = f"/api/v2/contracts/{(await purchase(milan, held))['contractID']}"

    for other in (oslo, node):
        await purchase(other, held, expect=404)
        for path in (contract, f"/api/v2/transactions/{held['transactionID']}"):
            for method in ("GET", "DELETE"):
                await other.call(method, path, headers={"Broker-Node": "milan"}, expect=404)
        await other.delete("/api/v2/reservations/k", expect=204)
    await node.get("/api/v2/contracts", expect=403)
    assert (await milan.get("/api/v2/reservations/k"))["broker"]["state"] == "sold"
    assert (await milan.delete(contract))["phase"] == "Ended"


@pytest.mark.engines("sqlite", "postgresql")
async def test_the_etag_changes_with_every_amount_and_price_and_with_nothing_else(seller, node):
    await seller.offer("pool")
    etag = (await node.send("GET", FLAVORS)).headers["ETag"]
    held = {}

    async def hold():
        held.update(await reserve(node, cpu="1"))

    for change in (
        hold,
        lambda: node.delete(f"/api/v2/transactions/{held['transactionID']}"),
        lambda: seller.offer("pool", price="1"),
        lambda: seller.offer("other"),
        lambda: seller.delete("/v1/flavors/other"),
    ):
        await seller.discover()
        await node.get(FLAVORS, headers={"If-None-Match": etag}, expect=304)
        await change()
        reply = await node.send("GET", FLAVORS, headers={"If-None-Match": etag})
        assert reply.status == 200
        etag = reply.headers["ETag"]


async def test_a_broker_reads_a_catalogue_that_is_larger_than_any_one_reply_may_be(seller, brokers):
    labels = {f"{number:0250}": "x" * 250 for number in range(500)}
    flavors = {f"pool-{number}": flavor(labels=labels) for number in range(70)}  # 17 MiB
    await seller.put("/v1/flavors", {"flavors": flavors})
    buyer = await brokers.start("buyer", peer_timeout_seconds=60)
    await buyer.buy_from(seller)
    health = (await buyer.post("/v1/peers/seller/test"))["health"]
    assert (health["outcome"], health["detail"]) == ("ok", "70 flavors")


async def test_the_catalogue_comes_in_pages_for_a_client_that_asks(seller, node):
    await seller.put("/v1/flavors", {"flavors": dict.fromkeys("abc", flavor())})
    first = await node.send("GET", f"{FLAVORS}?limit=2")
    assert [advert["flavorID"] for advert in first.body] == ["a", "b"]
    last = await node.send("GET", f"{FLAVORS}?limit=2&cursor={first.headers['Broker-Next-Cursor']}")
    assert ([advert["flavorID"] for advert in last.body], "Broker-Next-Cursor" in last.headers) == (
        ["c"],
        False,
    )

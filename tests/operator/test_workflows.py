"""Discover, choose, reserve, purchase and release, with kubectl alone."""

import asyncio
import json
from collections import Counter

import pytest
import pytest_asyncio

from tests.support.client import Client
from tests.support.operator import manifest, ready
from tests.support.scraping import scrape
from tests.support.waiting import eventually

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def seller(site):
    """A second broker, made known by a KnownCluster whose token is in a Secret."""
    seller = await site.brokers.start("seller")
    peer = await seller.new_token("home", "peer", nodeId="home")
    await site.run("create", "secret", "generic", "seller", f"--from-literal=token={peer.token}")
    await site.apply(
        "KnownCluster", "seller", address=f"127.0.0.1:{seller.port}", tokenSecretRef={"name": "seller"}
    )
    await site.until("Reachable", "kclust", "seller")
    return seller


def selecting(label, **filters):
    ranges = {f"{name}Filter": {"name": "Range", "data": {"min": least}} for name, least in filters.items()}
    return {"labels": {"test": label}, "filters": ranges}


def listed(discovery):
    return [item["metadata"]["name"] for item in discovery["status"]["peeringCandidateList"]["items"]]


async def test_an_admin_discovers_reserves_purchases_and_releases(site, seller):
    await seller.offer("cheap", price="0.80", labels={"test": "story"})
    await site.broker.offer("costly", price="1.60", labels={"test": "story"})
    await site.apply("Discovery", "story", selector=selecting("story", cpu=2), solverID="web")
    await site.run("wait", "--for=condition=Ready", "discovery/story")
    table = (await site.run("get", "peeringcandidates", "--sort-by=.status.rank")).stdout
    assert [line.split()[:7] for line in table.splitlines()[1:]] == [
        ["seller.cheap", "1", "true", "amd64", "8", "32Gi", "0.20"],
        ["local.costly", "2", "true", "amd64", "8", "32Gi", "0.40"],
    ]

    await site.reserve("story", "seller.cheap", data={"cpu": 2}, solverID="web")
    await site.run("wait", "--for=condition=Ready", "reservation/story")
    status = (await site.get("res", "story"))["status"]
    assert (status["phase"]["phase"], status["reservePhase"], status["purchasePhase"]) == (
        "Solved",
        "Solved",
        "Idle",
    )
    assert status["resources"] == {"cpu": "2", "memory": "8Gi", "pods": 27}
    assert (await site.until("Held", "tr", status["transactionID"]))["spec"]["flavorID"] == "cheap"
    mirror = await site.until(lambda pc: pc["status"]["free"]["cpu"] == "6", "pcand", "seller.cheap")
    assert (mirror["spec"]["solverID"], mirror["spec"]["interestedSolverIDs"]) == ("web", ["web"])

    await site.patch("res", "story", purchase=True)
    name = (await site.until("Purchased", "res", "story"))["status"]["contract"]["name"]
    assert (await site.get("contr", name))["spec"]["seller"] == {"nodeID": "seller"}
    assert (await seller.get(f"/v1/contracts/{name}"))["phase"] == "Active"
    await site.until(lambda events: {"Held", "Purchased"} <= {e["reason"] for e in events["items"]}, "events")

    await site.run("delete", "reservation/story", "discovery/story")
    assert (await seller.free("cheap"))["cpu"] == "8"

    async def nothing_is_left():
        return not (await site.run("get", "pcand", "-o", "name")).stdout

    await eventually(nothing_is_left)


async def test_twenty_crs_and_twenty_rest_calls_race_and_one_wins(site):
    await site.broker.offer("prize", labels={"test": "race"})
    await site.apply("Discovery", "race", selector=selecting("race"), subscribe=True)
    await site.until(lambda pc: pc["spec"]["available"], "pcand", "local.prize")
    racers = [
        manifest("Reservation", f"racer-{n}", site.other, peeringCandidate={"name": "local.prize"})
        for n in range(20)
    ]
    applying = asyncio.ensure_future(site.kubectl.apply(*racers))

    async def rest_call(number):
        await eventually(lambda: any("racer-" in write for write in site.operator.plane.writes()))
        return await site.broker.send("POST", "/v1/reservations", {"candidate": "local.prize"})

    replies = await asyncio.gather(*map(rest_call, range(20)))
    await applying
    crs = (await site.until(lambda found: all(map(ready, found["items"])), "res", namespace=site.other))[
        "items"
    ]
    winners = [cr["status"]["id"] for cr in crs if ready(cr)["status"] == "True"]
    winners += [reply.body["id"] for reply in replies if reply.status == 201]
    assert len(winners) == 1
    losers = [cr for cr in crs if cr["status"]["id"] not in winners]
    assert Counter(reply.status for reply in replies)[409] + len(losers) == 39
    for cr in losers:
        assert (cr["status"]["phase"]["phase"], ready(cr)["reason"]) == ("Failed", "CandidateUnavailable")
        assert "cpu: asked 8, free 0" in ready(cr)["message"]

    await site.until(lambda pc: pc["spec"]["available"] is False, "pcand", "local.prize")
    await site.broker.delete(f"/v1/reservations/{winners[0]}")
    await site.until(lambda pc: pc["spec"]["available"], "pcand", "local.prize")
    assert (await site.broker.free("prize"))["cpu"] == "8", "a loser stays Failed, and does not claim later"


async def test_a_reservation_waits_for_its_discovery_and_takes_its_best_slice(site, seller):
    await seller.offer("first", price="1", labels={"test": "best"})
    await seller.offer("second", price="2", labels={"test": "best"})
    for name in ("one", "two"):
        await site.apply("Reservation", name, discovery={"name": "best"})
    await site.until("WaitingForDiscovery", "res", "two")
    await site.apply("Discovery", "best", selector=selecting("best", cpu=6))
    got = [(await site.until("Held", "res", name))["status"] for name in ("one", "two")]
    assert sorted(status["peeringCandidate"]["name"] for status in got) == ["seller.first", "seller.second"]
    assert [status["resources"]["cpu"] for status in got] == ["6", "6"]


async def test_a_subscription_follows_the_seller_and_an_edit_reruns_the_discovery(site, seller):
    await site.apply("Discovery", "fresh", selector=selecting("fresh", cpu=4), subscribe=True)
    assert (await site.until("NeverFits", "dis", "fresh"))["status"]["phase"]["phase"] == "Running"
    await seller.offer("newcomer", labels={"test": "fresh"})
    assert listed(await site.until("Found", "dis", "fresh")) == ["seller.newcomer"]
    await seller.reserve("local.newcomer", {"cpu": 6})
    waiting = await site.until("WaitingForCapacity", "dis", "fresh")
    assert "cpu: asked 4, free 2" in waiting["status"]["misses"][0]
    await site.patch("dis", "fresh", selector=selecting("fresh", cpu=2))
    await site.until("Found", "dis", "fresh")
    await seller.delete("/v1/flavors/newcomer")

    async def has_left():
        return await site.get("pcand", "seller.newcomer") is None

    await eventually(has_left)


async def test_database_changes_reach_the_crs(site):
    await site.broker.offer("moving")
    await site.reserve("expires", "local.moving", data={"cpu": 1}, holdSeconds=1)
    await site.reserve("revoked", "local.moving", data={"cpu": 4}, purchase=True)
    assert (await site.until("Expired", "res", "expires"))["status"]["phase"]["phase"] == "Timed Out"
    status = (await site.until("Purchased", "res", "revoked"))["status"]
    await site.broker.offer("moving", cpu="2")
    assert "shrank" in ready(await site.until("Flagged", "res", "revoked"))["message"]
    await site.broker.delete(f"/v1/reservations/{status['id']}")
    assert ready(await site.until("Released", "res", "revoked"))["status"] == "False"
    await site.until("Ended", "contr", status["contract"]["name"])


async def test_each_kind_of_refusal_has_its_own_reason(site):
    await site.broker.offer("small")
    await site.reserve("too-big", "local.small", data={"cpu": 9})
    await site.reserve("unknown", "nobody.nothing", seller={"ip": "127.0.0.1:1"})
    await site.reserve("beyond-limits", "local.small", data={"cpu": "1E"})
    assert "cpu: asked 9, free 8" in ready(await site.until("NeverFits", "res", "too-big"))["message"]
    unknown = await site.until("NotFound", "res", "unknown")
    assert "There is no candidate 'nobody.nothing'" in ready(unknown)["message"]
    assert ready(unknown, "Honoured")["message"] == "Not acted on: spec.seller"
    beyond = await site.until("InvalidRequest", "res", "beyond-limits")
    assert ready(beyond)["message"].startswith("spec.configuration.data.cpu: '1E' is over the limit")


async def test_a_name_that_is_reused_or_in_two_namespaces_gives_separate_reservations(site):
    await site.broker.offer("shared")
    await site.reserve("same", "local.shared", data={"cpu": 1})
    await site.reserve("same", "local.shared", data={"cpu": 2}, namespace=site.other)
    first = await site.until("Held", "res", "same")
    theirs = await site.until("Held", "res", "same", namespace=site.other)
    await site.run("delete", "res", "same")
    await site.reserve("same", "local.shared", data={"cpu": 4})
    again = await site.until("Held", "res", "same")
    rows = {
        row["id"]: (row["phase"], row["owner"])
        for row in await site.broker.items("/v1/reservations?candidate=local.shared")
    }
    assert rows == {
        first["status"]["id"]: ("Released", f"namespace:{site.home}"),
        theirs["status"]["id"]: ("Held", f"namespace:{site.other}"),
        again["status"]["id"]: ("Held", f"namespace:{site.home}"),
    }


async def test_a_namespace_cannot_use_the_objects_of_another(site):
    await site.broker.offer("private", labels={"test": "private"})
    await site.apply("Discovery", "private", selector=selecting("private", cpu=1))
    await site.apply("Reservation", "private", discovery={"name": "private"}, purchase=True)
    id = (await site.until("Purchased", "res", "private"))["status"]["id"]

    await site.apply("Reservation", "borrower", namespace=site.other, discovery={"name": "private"})
    await site.until("WaitingForDiscovery", "res", "borrower", namespace=site.other)
    forged = manifest("Reservation", "forged", site.other, peeringCandidate={"name": "local.private"})
    forged["metadata"] |= {
        "annotations": {"broker.fluidos.eu/shows": id},
        "finalizers": ["broker.fluidos.eu/release"],
    }
    await site.kubectl.apply(forged)
    assert "contract" not in (await site.until("NotFound", "res", "forged", namespace=site.other))["status"]
    await site.run("delete", "res", "forged", namespace=site.other)
    assert (await site.broker.get(f"/v1/reservations/{id}"))["phase"] == "Purchased"


async def test_an_admin_can_limit_a_namespace(site):
    await site.broker.offer("limited", capacity={"gpu": 4})
    await site.broker.put(f"/v1/namespaces/{site.other}/limits", {"gpu": 1})
    assert await site.broker.items("/v1/namespaces") == [{"name": site.other, "limits": {"gpu": 1}}]
    await asyncio.sleep(0.6)  # as long as the operator may act on the limits that it had read
    for namespace in (site.home, site.other):
        await site.reserve("gpus", "local.limited", data={"gpu": {"cores": 2}}, namespace=namespace)
    await site.until("Held", "res", "gpus")
    assert (
        "limit 1" in ready(await site.until("LimitExceeded", "res", "gpus", namespace=site.other))["message"]
    )


async def test_a_flavor_takes_effect_only_in_the_brokers_namespace(site):
    size = {"architecture": "x86_64", "cpu": 4, "memory": "8Gi", "pods": 10}
    for name, namespace in (("ours", site.home), ("theirs", site.other)):
        kind = {"typeIdentifier": "K8Slice", "typeData": {"characteristics": size}}
        await site.apply(
            "Flavor", name, namespace=namespace, flavorType=kind, price={"amount": "0.5", "currency": "EUR"}
        )
    await site.apply("KnownCluster", "theirs", namespace=site.other, address="127.0.0.1:1")
    await site.until("Offered", "fl", "ours")
    for kind, path in (("fl", "flavors"), ("kclust", "peers")):
        await site.until("WrongNamespace", kind, "theirs", namespace=site.other)
        await site.broker.get(f"/v1/{path}/theirs", expect=404)

    bought = await site.broker.reserve("local.ours", {"cpu": 1}, purchase=True)
    await site.until(lambda fl: fl["status"]["free"]["cpu"] == "3", "fl", "ours")
    await site.broker.offer("ours", cpu="99")
    await site.broker.until("/v1/flavors/ours", capacity={"cpu": "4", "memory": "8Gi", "pods": 10})
    await site.run("delete", "fl", "ours")
    await eventually(lambda: site.broker.get("/v1/flavors/ours", expect=404))
    assert "gone" in (await site.broker.get(f"/v1/contracts/{bought['contract']}"))["flag"]


async def test_an_unreachable_peer_does_not_block_a_deletion(site):
    gone = await site.brokers.start("gone", rear_anonymous="trade")
    await gone.offer("pool")
    await site.apply("KnownCluster", "gone", address=gone.url)
    await site.until("Reachable", "kclust", "gone")
    await site.reserve("stranded", "gone.pool", purchase=True)
    contract = (await site.until("Purchased", "res", "stranded"))["status"]["contract"]["name"]
    await gone.stop()
    await site.run("delete", "res/stranded", "kclust/gone", "--timeout=60s")
    assert (await site.broker.get(f"/v1/contracts/{contract}"))["phase"] == "Ending"
    await site.broker.delete("/v1/peers/gone?force=true")
    assert (await site.broker.get(f"/v1/contracts/{contract}"))["phase"] == "Ended"


async def test_the_operator_serves_metrics_of_its_own_claims_and_logs_only_json(site):
    def scraper(token):
        return Client(site.broker.http, f"http://127.0.0.1:{site.operator.port}", token)

    viewer = scraper((await site.broker.new_token("prometheus", "viewer")).token)
    await site.broker.offer("counted")
    before = await scrape(viewer)
    await site.reserve("counted", "local.counted")
    await site.until("Held", "res", "counted")
    after = await scrape(viewer)
    assert after.since(before)("broker_claims_total", side="buyer", outcome="granted") >= 1
    assert after("broker_operator_ready") == after("broker_database_up") == 1
    await scraper(None).get("/metrics", expect=401)
    await scraper((await site.broker.new_token("not-a-viewer")).token).get("/metrics", expect=403)
    assert {json.loads(line)["logger"] for line in site.operator.log.read_text().splitlines()}
    await site.run("delete", "res", "counted")
    await site.broker.delete("/v1/flavors/counted")


async def test_a_known_cluster_names_a_missing_secret_and_never_shows_its_token(site, seller):
    await site.apply("KnownCluster", "secretless", address=seller.url, tokenSecretRef={"name": "absent"})
    assert "no Secret absent" in ready(await site.until("InvalidRequest", "kclust", "secretless"))["message"]
    everything = (await site.run("get", "broker,events", "-o", "yaml")).stdout + site.operator.log.read_text()
    assert "kind: KnownCluster" in everything
    assert "brk_" not in everything


async def test_one_apply_can_create_a_peer_a_discovery_and_a_reservation(site):
    late = await site.brokers.start("late", rear_anonymous="trade")
    await late.offer("pool", labels={"test": "together"})
    await site.kubectl.apply(
        manifest("KnownCluster", "late", site.home, address=late.url),
        manifest("Discovery", "together", site.home, selector=selecting("together", cpu=1)),
        manifest("Reservation", "together", site.home, discovery={"name": "together"}),
    )
    assert (await site.until("Held", "res", "together"))["status"]["peeringCandidate"]["name"] == "late.pool"

    await site.patch("dis", "together", selector={"filters": {"cpuFilter": {"data": {"min": 8, "max": 4}}}})
    await site.until("InvalidRequest", "dis", "together")
    await site.apply("Reservation", "outdated", discovery={"name": "together"})
    await site.until("WaitingForDiscovery", "res", "outdated")


async def test_an_object_whose_row_is_lost_does_not_buy_again(site):
    await site.broker.offer("restored")
    await site.reserve("restored", "local.restored", reserve=False)
    uid = (await site.until("NotRequested", "res", "restored"))["metadata"]["uid"]
    as_if_bought = json.dumps({"status": {"id": f"res-{uid}", "state": "Purchased"}})
    await site.run("patch", "res", "restored", "--subresource=status", "--type=merge", "-p", as_if_bought)
    await site.patch("res", "restored", reserve=True, purchase=True)
    assert (await site.until("RecordLost", "res", "restored"))["status"]["state"] == "Purchased"
    assert (await site.broker.free("restored"))["cpu"] == "8"


async def test_an_invalid_edit_of_a_flavor_stops_its_sales(site):
    size = {"architecture": "amd64", "cpu": 4, "memory": "8Gi", "pods": 10}
    await site.apply(
        "Flavor", "edited", flavorType={"typeIdentifier": "K8Slice", "typeData": {"characteristics": size}}
    )
    await site.until("Offered", "fl", "edited")
    await site.patch("fl", "edited", price={"amount": "3,20", "currency": "EUR"})
    await site.until("InvalidRequest", "fl", "edited")
    await site.broker.reserve("local.edited", expect=409)

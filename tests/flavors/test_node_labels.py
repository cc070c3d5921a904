"""Of a Node's labels, peers see those of topology, architecture and devices, and those that are listed."""

import json

import pytest

pytestmark = pytest.mark.engines("sqlite")

PUBLIC = {"topology.kubernetes.io/zone": "a", "kubernetes.io/arch": "amd64", "nvidia.com/gpu.product": "T4"}
PRIVATE = {"customer": "acme", "example.com/tier": "gold", "kubernetes.io/hostname": "worker"}


async def labels_seen(buyer, name="worker"):
    await buyer.discover()
    return (await buyer.get(f"/v1/candidates/seller.{name}"))["labels"]


@pytest.mark.parametrize("name", ["worker", "renamed"])
async def test_peers_see_no_private_label_in_the_catalogue_or_in_a_contract(seller, buyer, name):
    await seller.offer(name, node="worker", labels=PUBLIC | PRIVATE)
    assert await labels_seen(buyer, name) == PUBLIC
    assert not await buyer.items("/v1/candidates?labels=customer=acme")

    peer = await seller.new_token("oslo", "peer", nodeId="oslo")
    order = {"flavorID": name, "buyer": {"ID": "oslo", "domain": "example.com", "IP": "oslo.invalid"}}
    answers = [await peer.get(f"/api/v2/flavors{path}") for path in ("", f"/named/{name}")]
    held = await peer.post("/api/v2/reservations", order)
    answers += [held, await peer.post(f"/api/v2/transactions/{held['transactionID']}/purchase")]
    assert "acme" not in json.dumps(answers)

    own = await seller.get(f"/v1/flavors/{name}")
    assert (own["labels"], set(own["privateLabels"])) == (PUBLIC | PRIVATE, set(PRIVATE))


async def test_a_peers_cache_follows_the_labels_that_the_seller_lists(seller, buyer):
    await seller.offer("worker", node="worker", labels=PUBLIC | PRIVATE)
    assert await labels_seen(buyer) == PUBLIC
    await seller.stop()
    seller.settings["public_labels"] = "example.com/*"
    await seller.start()
    assert await labels_seen(buyer) == PUBLIC | {"example.com/tier": "gold"}


async def test_labels_that_were_written_for_buyers_are_public(seller, buyer):
    await seller.offer("spot", node="worker", labels={"tier": "spot"})
    assert await labels_seen(buyer, "spot") == {"tier": "spot"}

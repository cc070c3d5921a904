"""A fake FLUIDOS Node as a seller, bugs included. The real one needs Liqo and two clusters.

It follows the node's behaviour as read from its source, and has never been compared with a running one.
"""

import secrets
from datetime import UTC, datetime, timedelta

from aiohttp import web

IDENTITY = {"ID": "n0de", "IP": "127.0.0.1:1", "domain": "fluidos.eu"}


def in_hours(hours):
    return (datetime.now(UTC) + timedelta(hours=hours)).isoformat(timespec="seconds")


def advert(id, cpu="8", *, type=None, **fields):
    size = {"architecture": "amd64", "cpu": cpu, "memory": "32Gi", "pods": "110", "storage": "0"}
    rules = {
        "cpuMin": "0",
        "memoryMin": "0",
        "podsMin": "0",
        "cpuStep": "1",
        "memoryStep": "0",
        "podsStep": "0",
    }
    data = {
        "charateristics": size | {"gpu": {"model": "", "cores": "0", "memory": "0"}},
        "properties": {},
        "policies": {"partitionability": rules},
    }
    return {
        "flavorID": id,
        "providerID": IDENTITY["ID"],
        "type": type or {"name": "k8slice", "data": data},
        "timestamp": in_hours(0),
        "location": {"latitude": "45", "longitude": "7", "altitude": "Italy", "city": "Turin"},
        "price": {"amount": "", "currency": "", "period": ""},
        "owner": IDENTITY,
        "availability": True,
        **fields,
    }


class FluidosNode:
    def __init__(self, *flavors):
        self.flavors = {flavor["flavorID"]: flavor for flavor in flavors}
        self.transactions, self.contracts, self.requests = {}, [], []

    async def handle(self, request):
        self.requests.append(f"{request.method} {request.path_qs}")
        match request.method, *request.path.split("/")[3:]:
            case "GET", "flavors":
                return web.json_response(self._available()) if self._available() else web.Response(status=204)
            case "GET", "flavors", "k8slice" | "service":
                return web.json_response(self._available()[:1])  # it ignores the selector
            case "POST", "reservations":
                return self._reserve(await request.json())
            case "POST", "transactions", id, "purchase":
                return self._purchase(id) if await request.read() else web.Response(status=400, text="EOF")
        return web.Response(status=404, text="404 page not found")

    def _available(self):
        return [flavor for flavor in self.flavors.values() if flavor["availability"]]

    def _reserve(self, body):
        """Like the real node, this checks neither availability nor size."""
        flavor, buyer = body["flavorID"], body["buyerID"]
        if flavor not in self.flavors:
            return web.Response(status=500, text="cannot get the flavor")
        for earlier in self.transactions.values():
            if (earlier["flavorID"], earlier["buyer"]["ID"]) == (flavor, buyer["ID"]):
                earlier["expirationTime"] = in_hours(1)
                return web.json_response(earlier)
        if not (liqo_id := buyer.get("additionalInformation", {}).get("liqoID")):
            return web.Response(status=400, text="no Liqo id")
        id = secrets.token_hex(8)
        self.transactions[id] = {
            "transactionID": id,
            "flavorID": flavor,
            "configuration": body.get("configuration"),
            "buyer": buyer,
            "clusterID": liqo_id,
            "expirationTime": in_hours(1),
        }
        return web.json_response(self.transactions[id])

    def _purchase(self, id):
        """The transaction is deleted, so a retry fails."""
        transaction = self.transactions.pop(id, None)
        if transaction is None:
            return web.Response(status=500, text="cannot get the transaction")
        if transaction["expirationTime"] < in_hours(0):
            return web.Response(status=408, text="timed out")
        flavor = self.flavors[transaction["flavorID"]]
        flavor["availability"] = False
        contract = {
            "contractID": f"contract-{id}",
            "transactionID": id,
            "flavor": flavor,
            "buyerID": transaction["buyer"],
            "buyerClusterID": transaction["clusterID"],
            "seller": IDENTITY,
            "peeringTargetCredentials": {"clusterID": "liqo", "kubeconfig": "c2VjcmV0"},
            "expirationTime": in_hours(8760),
            "configuration": transaction["configuration"],
        }
        self.contracts.append(contract)
        return web.json_response(contract)

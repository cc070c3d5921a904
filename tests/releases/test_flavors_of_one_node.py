"""Release 0.1.0 let several flavors sell one Node. In its sample, `pool` has sold part of node-7."""

import pytest

from broker.reservation.audit import audit
from tests.releases import FOLDER, dumps, single_broker_sample, trade_sample

ON_NODE = {"architecture": "amd64", "capacity": {"cpu": "8", "memory": "32Gi", "pods": 110}, "node": "node-7"}


def give_node(table, where):
    with_node = """replace(offer, '"forSale"', '"node":"node-7","forSale"')"""
    return f"UPDATE {table} SET offer = {with_node} WHERE {where};"


@pytest.fixture
def upgrade(engine, brokers, empty_database, serve):
    """A function that starts the sample's seller, after running statements on its database."""

    async def start(*statements):
        settings, absent = empty_database("seller"), await serve(trade_sample.unavailable)
        trade_sample.load(FOLDER / "0.1.0", engine, {"seller": settings}, absent, absent)
        dumps.execute(settings, "".join(statements))
        with single_broker_sample.without_jobs():
            return await brokers.start("seller", **settings)

    return start


async def test_while_two_have_sold_neither_sells_and_the_audit_names_them(upgrade):
    seller = await upgrade(give_node("flavors", "name = 'full'"), give_node("contracts", "flavor = 'full'"))
    for name in ("pool", "full"):
        assert (await seller.get(f"/v1/flavors/{name}"))["forSale"] is False
    await seller.reserve("local.pool", {"cpu": "1"}, expect=409)
    await seller.put("/v1/flavors/pool", ON_NODE, expect=409)
    (violation,) = await audit(seller.ctx.db)
    assert "The Node node-7 is sold through several flavors: full, pool" in violation

    (sold,) = [each for each in await seller.items("/v1/contracts") if each["candidate"] == "local.full"]
    await seller.delete(f"/v1/contracts/{sold['id']}")
    await seller.put("/v1/flavors/pool", ON_NODE)
    refusal = await seller.put("/v1/flavors/full", ON_NODE, expect=409)
    assert "because the flavor pool sells the Node node-7" in refusal["detail"]


async def test_the_only_flavor_of_a_node_stays_for_sale_and_keeps_the_node(upgrade):
    seller = await upgrade()
    await seller.reserve("local.pool", {"cpu": "1"})
    await seller.put("/v1/flavors/again", ON_NODE, expect=409)


async def test_a_withdrawn_flavors_contracts_keep_its_node(upgrade):
    seller = await upgrade("DELETE FROM flavors WHERE name = 'pool';")
    assert "sold as pool" in (await seller.put("/v1/flavors/again", ON_NODE, expect=409))["detail"]

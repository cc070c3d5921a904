"""Owners are rows with ids. They have the limits, and tokens act for them."""

from sqlalchemy import select

from broker.auth.model import Owner
from broker.events.model import Event
from broker.reservation.model import Reservation
from tests.support.client import at


async def test_what_a_user_makes_belongs_to_its_id_and_shows_its_name(broker):
    await broker.offer("pool")
    ada = await broker.new_token("ada")
    bought = await ada.reserve("local.pool", purchase=True, key="once")
    (owner,) = await broker.ctx.db.all(select(Owner).where(Owner.name == "ada"))
    assert owner.id != "ada"
    assert (await broker.ctx.db.find(Reservation, bought["id"])).owner_id == owner.id
    assert {bought["owner"], (await ada.get(f"/v1/contracts/{bought['contract']}"))["owner"]} == {"ada"}

    assert (await ada.reserve("local.pool", purchase=True, key="once"))["id"] == bought["id"]
    await ada.delete(at(bought))
    assert (await ada.get(f"/v1/contracts/{bought['contract']}"))["endReason"] == "released"
    actors = select(Event.actor_id, Event.actor).where(Event.subject == bought["id"]).distinct()
    assert await broker.ctx.db.rows(actors) == [(owner.id, "ada")]


async def test_the_tokens_of_one_peer_share_its_limits(broker):
    await broker.offer("pool")
    await broker.new_token("first", "peer", nodeId="turin", limits={"cpu": "2"})
    second = await broker.new_token("second", "peer", nodeId="turin")
    await broker.delete("/v1/tokens/first")
    assert (await broker.get("/v1/tokens/second"))["limits"] == {"cpu": "2"}
    refusal = await second.post("/api/v2/reservations", {"flavorID": "pool"}, expect=409)
    assert refusal["code"] == "limit-exceeded"


async def test_a_change_of_limits_is_recorded_with_the_old_and_the_new_ones(broker):
    for cpu in ("1", "2"):
        await broker.put("/v1/namespaces/ml/limits", {"cpu": cpu})
    changes = await broker.ctx.db.rows(select(Event.before, Event.after).order_by(Event.id))
    assert changes == [
        ({"limits": {}}, {"limits": {"cpu": "1"}}),
        ({"limits": {"cpu": "1"}}, {"limits": {"cpu": "2"}}),
    ]
    assert await broker.items("/v1/namespaces") == [{"name": "ml", "limits": {"cpu": "2"}}]


async def test_a_second_token_that_changes_a_peers_limits_records_the_old_ones(broker):
    for name, cpu in (("first", "2"), ("second", "4")):
        await broker.new_token(name, "peer", nodeId="turin", limits={"cpu": cpu})
    changes = await broker.ctx.db.rows(select(Event.before, Event.after).where(Event.type == "token.limited"))
    assert changes == [({"limits": {"cpu": "2"}}, {"limits": {"cpu": "4"}})]

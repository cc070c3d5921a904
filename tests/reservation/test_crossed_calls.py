"""Calls that are repeated late or cross one another, after which the buyer and the seller still agree."""

import math

import pytest

from tests.support.client import at
from tests.support.waiting import seconds_between

POOL = "seller.pool"

pytestmark = pytest.mark.engines("sqlite")


@pytest.fixture(autouse=True)
async def _create_flavor(seller, buyer):
    await seller.offer("pool", cpu="8", price="0.80")
    await buyer.discover()


async def test_a_purchase_that_a_release_overtook_is_on_record_at_the_buyer_too(seller, buyer, proxy):
    held = await buyer.reserve(POOL)
    proxy.lose_reply("/purchase", times=math.inf)
    await buyer.post(f"{at(held)}/purchase", expect=202)
    released = await buyer.delete(at(held))

    (sold,), (bought,) = [await side.items("/v1/contracts") for side in (seller, buyer)]
    assert (released["phase"], released["contract"]) == ("Released", sold["id"])
    assert (bought["phase"], bought["endReason"]) == ("Ended", "released")
    for field in ("id", "phase", "resources", "price", "expiresAt"):
        assert bought[field] == sold[field]
    assert (await buyer.reserve(POOL))["phase"] == "Held"


async def test_a_purchase_that_never_arrived_leaves_no_contract_after_a_release(seller, buyer, proxy):
    held = await buyer.reserve(POOL)
    proxy.lose_request("/purchase", times=math.inf)
    await buyer.post(f"{at(held)}/purchase", expect=202)
    assert "awaiting" not in await buyer.delete(at(held))
    assert [await side.items("/v1/contracts") for side in (seller, buyer)] == [[], []]


async def test_what_was_granted_is_not_refused_when_repeated_after_the_end(buyer):
    held = await buyer.reserve(POOL)
    granted = [await buyer.post(f"{at(held)}/{verb}", key=verb) for verb in ("purchase", "renew")]
    await buyer.delete(at(held))
    for verb in ("purchase", "renew"):
        again = await buyer.post(f"{at(held)}/{verb}", key=verb, expect=200)
        assert (again["phase"], again["expiresAt"]) == ("Released", granted[-1]["expiresAt"])
        await buyer.post(f"{at(held)}/{verb}", key=f"another {verb}", expect=409)


async def test_a_late_copy_of_a_claim_that_found_its_seller_unreachable_buys_nothing(seller, buyer, proxy):
    theirs = await seller.reserve("local.pool")
    await buyer.discover()
    proxy.lose_request("/flavors/named", times=math.inf)
    refusal = await buyer.reserve(POOL, purchase=True, key="once", expect=502)
    proxy.heal()
    await seller.delete(at(theirs))
    assert await buyer.reserve(POOL, purchase=True, key="once", expect=502) == refusal
    assert await seller.items("/v1/contracts") == []


@pytest.mark.parametrize("unanswered", ["/renew", "GET /api/v2/contracts"])
async def test_a_renewal_whose_reply_was_lost_counts_also_once_the_contract_is_over(
    seller, buyer, proxy, unanswered
):
    """The buyer learns of the end from the seller's list of changes, or else by repeating the renewal."""
    bought = await buyer.reserve(POOL, purchase=True, durationSeconds=600)
    contract = f"/v1/contracts/{bought['contract']}"
    for request in ("/renew", "GET /api/v2/contracts"):
        proxy.lose_reply(request, times=math.inf)
    await buyer.post(f"{at(bought)}/renew", expect=202)
    sold = await seller.delete(contract)
    assert seconds_between(bought["expiresAt"], sold["expiresAt"]) == 600
    proxy.faults[:] = [fault for fault in proxy.faults if fault.request == unanswered]
    ended = await buyer.until(contract, expiresAt=sold["expiresAt"])
    assert (ended["phase"], ended["endReason"]) == ("Ended", "revoked")

"""The selector is written twice, in SQL and in Python. Here the two must agree on random catalogues."""

import random
from decimal import Decimal

from broker import rates
from broker.candidates import search
from broker.paging import Page, Window
from broker.selectors import Selector
from tests.support.client import flavor, ids

AMOUNTS = {
    "cpu": ["250m", "1", "1500m", "3", "8", "17"],
    "memory": ["100Mi", "1Gi", "3G", "16Gi", "65Gi"],
    "pods": [1, 7, 30, 110],
    "storage": ["1Gi", "50Gi"],
    "gpu": [1, 2, 4],
}
WORDS = {
    "architecture": ["amd64", "aarch64"],
    "gpuModel": ["L4", "l4", "Größe"],
    "labels": [{"a": "1"}, {"a": "1", "b": '"\n'}, {"a": ""}],
}


def some(chance, choices, rng):
    return {name: rng.choice(values) for name, values in choices.items() if rng.random() < chance}


def random_flavor(rng):
    size = {name: rng.choice(AMOUNTS[name][-3:]) for name in ("cpu", "memory", "pods")}
    price = {
        "amount": rng.choice(["0", "0.07", "1", "3.2", "700"]),
        "currency": rng.choice(["EUR", "EUR", "USD", "NOK"]),
        "period": rng.choice(["hour", "day", "month"]),
    }
    return flavor(
        **size,
        capacity=some(0.5, {name: AMOUNTS[name] for name in ("storage", "gpu")}, rng),
        price=rng.choice([price] * 5 + [None]),
        minimum=some(0.15, AMOUNTS, rng),
        step=some(0.2, AMOUNTS, rng),
        forSale=rng.random() < 0.9,
        **some(0.6, WORDS, rng),
    )


def random_selector(rng):
    bounds = {
        name: rng.choice([amount, amount, amount, {"max": amount}, {"min": amount, "max": AMOUNTS[name][-1]}])
        for name, amount in some(0.3, AMOUNTS, rng).items()
    }
    others = WORDS | {"peer": ["local", "Seller"], "maxCostPerHour": ["0", "0.07", "0.125", "1"]}
    return Selector(**bounds, **some(0.15, others, rng))


async def test_the_database_finds_and_ranks_what_the_selector_says(seller, buyer):
    rng = random.Random(7)
    await buyer.put("/v1/rates/USD", {"rate": "0.92"})
    for broker in (seller, buyer):
        await broker.put("/v1/flavors", {"flavors": {f"f{n}": random_flavor(rng) for n in range(30)}})
        for n in range(15):
            await broker.reserve(f"local.f{n}", some(0.3, AMOUNTS, rng), expect=(201, 409))
    await buyer.discover()
    ctx, everything = buyer.ctx, ids(await buyer.items("/v1/candidates?all=true"))
    current = await rates.current(ctx)
    assert len(everything) == 60

    matched = 0
    for selector in (random_selector(rng) for _ in range(100)):
        matching = {
            c.id: Decimal("Infinity") if c.cost_per_hour is None else c.cost_per_hour
            for c in await search.get_many(ctx, everything, selector.slice)
            if not selector.lacks(c.listing.offer, c.pool.free, c.listing.peer, current)
        }
        ranked = (await search.rank(ctx, selector, Window(100))).items
        assert sorted(ranked) == sorted(matching), selector
        assert [matching[id] for id in ranked] == sorted(matching.values()), selector
        # A short page is found from the indexes' first rows, and a long one by reading all.
        first = await search.rank(ctx, selector, Window(2))
        second = await search.rank(ctx, selector, Window(3, first.next)) if first.next else Page([])
        assert first.items + second.items == ranked[:5], selector
        if matched < 300:
            misses = {miss.candidate for miss in await search.nearest_misses(ctx, selector)}
            assert (len(misses), misses & set(ranked)) == (min(5, 60 - len(ranked)), set()), selector
        matched += len(ranked)
    assert matched > 500

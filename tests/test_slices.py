from decimal import Decimal

import pytest

from broker.domain import slices
from broker.domain.amounts import Resources, amounts_of, format_amounts
from broker.domain.offers import Offer
from tests.support.client import flavor

NODE = flavor("8", "32Gi", 80, capacity={"storage": "100Gi", "gpu": 4}, price="8")


def amounts(text):
    """From `cpu=2 memory=1Gi`."""
    return amounts_of(Resources(**dict(word.split("=") for word in text.split())))


CUTS = {
    "nothing named takes all": ("", {}, "", "cpu=8 memory=32Gi pods=80 storage=100Gi gpu=4"),
    "nothing named takes all even if part is taken": (
        "",
        {},
        "cpu=1",
        "cpu=8 memory=32Gi pods=80 storage=100Gi gpu=4",
    ),
    "the rest comes in proportion": ("cpu=2", {}, "", "cpu=2 memory=8Gi pods=20"),
    "the largest share decides": ("cpu=1 memory=16Gi", {}, "", "cpu=1 memory=16Gi pods=40"),
    "a gpu brings its share": ("gpu=1", {}, "", "cpu=2 memory=8Gi pods=20 gpu=1"),
    "less if less is free": ("cpu=4", {}, "memory=31Gi", "cpu=4 memory=1Gi pods=40"),
    "never none": ("cpu=1m memory=1", {}, "", "cpu=1m memory=1 pods=1"),
    "up to the minimum": ("cpu=100m", {"minimum": {"cpu": "1"}}, "", "cpu=1 memory=4Gi pods=10"),
    "up to the step": ("cpu=1100m", {"step": {"cpu": "2"}}, "", "cpu=2 memory=8Gi pods=20"),
    "a step never exceeds the flavor": ("cpu=7", {"step": {"cpu": "3"}}, "", "cpu=8 memory=32Gi pods=80"),
    "the rest keeps its step": ("cpu=2", {"step": {"memory": "3Gi"}}, "", "cpu=2 memory=6Gi pods=20"),
    "the rest keeps its minimum": ("cpu=1", {"minimum": {"pods": 30}}, "", "cpu=1 memory=4Gi pods=30"),
    "a minimum adds no gpu": ("cpu=1", {"minimum": {"gpu": 2}}, "", "cpu=1 memory=4Gi pods=10"),
    "too much is not cut down": ("cpu=9", {}, "", "cpu=9 memory=32Gi pods=80"),
}


@pytest.mark.parametrize(("asked", "rules", "taken", "granted"), CUTS.values(), ids=CUTS)
def test_a_request_becomes_a_slice(asked, rules, taken, granted):
    offer = Offer(**NODE | rules)
    cut = slices.cut(offer, amounts(asked), offer.capacity.minus(amounts(taken)))
    assert format_amounts(cut) == format_amounts(amounts(granted))


@pytest.mark.parametrize(
    ("cpus", "memory", "pods"), [(100, "1000G", 110), (7, "30770604Ki", 110), (3, 10, 4)]
)
def test_amounts_that_were_left_out_never_run_out_before_the_named_one(cpus, memory, pods):
    offer = Offer(**flavor(cpus, memory, pods))
    free = offer.capacity
    for _ in range(cpus):
        cut = slices.cut(offer, amounts("cpu=1"), free)
        assert slices.shortfalls(cut, free) == []
        free = free.minus(cut)
    assert not slices.has_room(offer, free)


@pytest.mark.parametrize(
    ("taken", "price"), [("cpu=2 memory=1Gi", "2"), ("cpu=1 memory=24Gi", "6"), ("cpu=1 gpu=4", "8")]
)
def test_a_slice_costs_its_largest_share(taken, price):
    assert slices.price_of(Offer(**NODE), amounts(taken)).amount == Decimal(price)

from decimal import Decimal

import pytest

from broker.domain import slices
from broker.domain.amounts import Amounts, Resources, amounts_of, format_amounts
from broker.domain.offers import Offer
from tests.support.client import flavor

NODE = flavor("8", "32Gi", 80, capacity={"storage": "100Gi", "gpu": 4}, price="8")


def amounts(text):
    """Parse text such as `cpu=2 memory=1Gi`."""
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
    slice_for = slices.slice_for(offer, amounts(asked), offer.capacity.minus(amounts(taken)))
    assert format_amounts(slice_for) == format_amounts(amounts(granted))


@pytest.mark.parametrize(
    ("cpus", "memory", "pods"), [(100, "1000G", 110), (7, "30770604Ki", 110), (3, 10, 4)]
)
def test_amounts_that_were_left_out_never_run_out_before_the_named_one(cpus, memory, pods):
    offer = Offer(**flavor(cpus, memory, pods))
    free = offer.capacity
    for _ in range(cpus):
        slice_for = slices.slice_for(offer, amounts("cpu=1"), free)
        assert slices.shortfalls(slice_for, free) == []
        free = free.minus(slice_for)
    assert not slices.has_capacity(offer, free)


@pytest.mark.parametrize(
    ("taken", "price"), [("cpu=2 memory=1Gi", "2"), ("cpu=1 memory=24Gi", "6"), ("cpu=1 gpu=4", "8")]
)
def test_a_slice_costs_its_largest_share(taken, price):
    assert slices.price_of(Offer(**NODE), amounts(taken)).amount == Decimal(price)


TPU, HUGE_PAGES = "google.com/tpu", "hugepages-2Mi"
ACCELERATED = Offer(
    architecture="amd64",
    capacity=Amounts({"cpu": 8000, "memory": 2**35, "pods": 80, TPU: 8, HUGE_PAGES: 2**30}),
    minimum=Amounts({TPU: 2}),
    step=Amounts({HUGE_PAGES: 2**21}),
    price={"amount": "8", "currency": "EUR"},
)


@pytest.mark.parametrize(
    ("asked", "granted", "price"),
    [
        ({TPU: 1}, f"cpu 2, memory 8Gi, pods 20, {TPU} 2", 2),
        ({HUGE_PAGES: 2**29 - 1}, f"cpu 4, memory 16Gi, pods 40, {HUGE_PAGES} 512Mi", 4),
        ({"cpu": 1000}, "cpu 1, memory 4Gi, pods 10", 1),
        ({}, f"cpu 8, memory 32Gi, pods 80, {TPU} 8, {HUGE_PAGES} 1Gi", 8),
    ],
)
def test_any_resource_is_cut_and_priced(asked, granted, price):
    slice_for = slices.slice_for(ACCELERATED, Amounts(asked), ACCELERATED.capacity)
    assert (str(slice_for), slices.price_of(ACCELERATED, slice_for).amount) == (granted, price)


def test_shortfalls_name_what_was_asked_for_in_display_order():
    asked = Amounts({"rdma/ib": 1, TPU: 9, "cpu": 9000})
    free = ACCELERATED.capacity.minus(Amounts(pods=80))
    lacking = slices.shortfalls(slices.slice_for(ACCELERATED, asked, free), free, asked)
    assert list(map(str, lacking)) == [
        "cpu: asked 9, free 8",
        f"{TPU}: asked 9, free 8",
        "rdma/ib: asked 1, free 0",
    ]

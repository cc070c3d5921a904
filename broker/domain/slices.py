"""How a request becomes a slice of a flavor, and what that slice costs."""

import operator
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from broker.base.errors import CandidateUnavailable
from broker.base.schema import Model
from broker.domain.amounts import ESSENTIAL, NOTHING, RESOURCES, Amounts, format_quantity
from broker.domain.money import Price, Rates, cost_per_hour
from broker.domain.offers import Offer

ONE_INSTANCE = Amounts(instances=1)


class Shortfall(Model):
    """A constraint that a candidate fails."""

    constraint: str
    """A resource, or another field of the selector."""
    asked: str | int
    free: str | int | None = None
    """For a resource: how much of it is free."""
    found: str | None = None
    """For any other constraint: what the candidate has instead."""

    def __str__(self) -> str:
        if self.free is not None:
            return f"{self.constraint}: asked {self.asked}, free {self.free}"
        return f"{self.constraint}: asked {self.asked}, found {self.found or 'none'}"


def round_up(amount: int, minimum: int, step: int, capacity: int) -> int:
    """Round to the minimum and the step. All of a resource is always a valid amount of it."""
    rounded = max(amount, minimum)
    if step:
        rounded += -rounded % step
    return max(amount, min(rounded, capacity))


def smallest(offer: Offer) -> Amounts:
    """The least that any claim takes."""
    if offer.type == "Service":
        return ONE_INSTANCE
    return _smallest(offer.minimum, offer.step, offer.capacity)


@lru_cache(maxsize=4096)
def _smallest(minimum: Amounts, step: Amounts, capacity: Amounts) -> Amounts:
    rules = zip(RESOURCES, minimum, step, capacity, strict=True)
    return Amounts._make([round_up(1, *rule) if name in ESSENTIAL else 0 for name, *rule in rules])


def has_room(offer: Offer, free: Amounts) -> bool:
    return all(map(operator.le, smallest(offer), free))


def cut(offer: Offer, asked: Amounts, free: Amounts) -> Amounts:
    """The slice that `asked` stands for. It may exceed `free`: see `shortfalls`."""
    if offer.type == "Service":
        return asked._replace(instances=1)
    wanted = _cut(offer.minimum, offer.step, offer.capacity, asked, offer.capacity)
    # What is free matters only when it is short, and until then the slice is the same at every claim.
    if all(map(operator.le, wanted, free)):
        return wanted
    return _cut.__wrapped__(offer.minimum, offer.step, offer.capacity, asked, free)


@lru_cache(maxsize=4096)
def _cut(minimum: Amounts, step: Amounts, capacity: Amounts, asked: Amounts, free: Amounts) -> Amounts:
    least = _smallest(minimum, step, capacity)
    if not any(asked):
        return Amounts._make(map(max, capacity, least))
    rules = zip(asked, minimum, step, capacity, strict=True)
    granted = [round_up(*rule) if rule[0] else 0 for rule in rules]
    part, whole = _largest_share(Amounts._make(granted), capacity)
    for index in range(len(ESSENTIAL)):
        if not granted[index]:
            # Rounded down: rounding up would use up the pods of a flavor while its CPUs are still free.
            amount = min(capacity[index] * part // whole, free[index])
            if step[index] and amount < capacity[index]:
                amount -= amount % step[index]
            granted[index] = max(amount, least[index])
    return Amounts._make(granted)


def all_that_is_free(offer: Offer, free: Amounts) -> Amounts:
    """What a FLUIDOS buyer gets when it names no amounts."""
    return ONE_INSTANCE if offer.type == "Service" else Amounts._make(map(max, free, smallest(offer)))


def shortfalls(wanted: Amounts, free: Amounts, asked: Amounts = NOTHING) -> list[Shortfall]:
    """What does not fit. Once something `asked` for is short, what only comes with it is left out."""
    short = [row for row in zip(RESOURCES, wanted, free, asked, strict=True) if row[1] > row[2]]
    return [
        Shortfall(constraint=name, asked=format_quantity(name, amount), free=format_quantity(name, left))
        for name, amount, left, _ in [row for row in short if row[3]] or short
    ]


def exceeds_max_cost(cost: Decimal | None, most: Decimal | None) -> list[Shortfall]:
    """An unknown cost never passes a bound."""
    if most is None or (cost is not None and cost <= most):
        return []
    found = "an unknown cost" if cost is None else f"{cost:f}"
    return [Shortfall(constraint="maxCostPerHour", asked=f"{most:f}", found=found)]


def unavailable(candidate: str, lacking: list[Shortfall]) -> CandidateUnavailable:
    return CandidateUnavailable(
        f"{candidate} cannot give this ({'; '.join(map(str, lacking))}). Ask for less, or choose another.",
        candidate=candidate,
        shortfall=[shortfall.as_json() for shortfall in lacking],
    )


def share_of(offer: Offer, amounts: Amounts) -> Fraction:
    return Fraction(*_largest_share(amounts, offer.capacity))


def price_of(offer: Offer, amounts: Amounts) -> Price | None:
    """The flavor's price times the slice's largest share of any resource."""
    return offer.price and offer.price.part(*_largest_share(amounts, offer.capacity))


def cost_of(offer: Offer, amounts: Amounts, rates: Rates) -> Decimal | None:
    return cost_per_hour(offer.price, rates, *_largest_share(amounts, offer.capacity))


@lru_cache(maxsize=4096)
def _largest_share(amounts: Amounts, capacity: Amounts) -> tuple[int, int]:
    part, whole = 0, 1
    for amount, size in zip(amounts, capacity, strict=True):
        if amount and amount >= size:
            return 1, 1
        if amount * whole > part * size:
            part, whole = amount, size
    return part, whole

"""An offer as a row that SQL can filter and rank. Own flavors and peers' flavors share this shape."""

import json
from collections.abc import Iterable, Mapping
from datetime import datetime
from statistics import fmean
from typing import Annotated, Any

from sqlalchemy import Index

from broker.db import Record, References, Spread
from broker.domain import money, slices
from broker.domain.amounts import Amounts
from broker.domain.money import Rates
from broker.domain.offers import Offer
from broker.domain.selectors import BOUNDED

UNKNOWN = 1e200
"""Stands for an unknown cost, latency or footprint, so that it ranks last."""


class Listing(Record):
    id: Annotated[str, References("pools.id")]
    peer: str
    name: str
    """The flavor's name at its seller."""
    offer: Offer
    updated_at: datetime

    # The rest is derived from the offer by `searchable`. Floats only rank; what is charged is exact.
    type: str
    architecture: str | None
    gpu_model: str | None
    country: str | None
    category: str | None
    terms: str
    grain: Spread
    """The least that can be had of each resource."""
    step: Spread
    latency: float | None
    carbon: float
    currency: str | None
    whole_cost: float
    least_cost: float
    """Of the smallest slice."""
    cpu_cost: float
    """Of one millicore. The four below are of one byte, pod, byte and GPU."""
    memory_cost: float
    pods_cost: float
    storage_cost: float
    gpu_cost: float


def index_costs(kind: type[Listing]) -> None:
    """For `candidates.cheapest`."""
    for name in ("whole", "least", *BOUNDED):
        Index(f"{kind.table.name}_by_{name}_cost", kind.c.type, kind.c[f"{name}_cost"], kind.c.id)


def terms(labels: Mapping[str, str], tags: Iterable[str]) -> list[str]:
    """Labels and tags as lines of JSON, so that no text in one can pass for another."""
    return [f"\n{json.dumps(term)}\n" for term in (*labels.items(), *tags)]


def searchable(offer: Offer, rates: Rates) -> dict[str, Any]:
    service, footprint = offer.service, offer.carbon_footprint
    words = {
        "architecture": offer.architecture,
        "gpu_model": offer.gpu_model,
        "country": offer.location and offer.location.country,
        "category": service and service.category,
    }
    rules = zip(offer.minimum, offer.step, offer.capacity, strict=True)
    return {
        **{column: word.casefold() if word else None for column, word in words.items()},
        **costs(offer, rates),
        "type": offer.type,
        "terms": "".join(terms(offer.labels, service.tags if service else ())),
        "grain": Amounts._make([slices.round_up(1, *rule) for rule in rules]),
        "step": Amounts._make([max(step, 1) for step in offer.step]),
        "latency": None if offer.latency_ms is None else float(offer.latency_ms),
        "carbon": fmean(footprint.operational) if footprint and footprint.operational else UNKNOWN,
        "currency": offer.price and offer.price.currency,
    }


def costs(offer: Offer, rates: Rates) -> dict[str, Any]:
    """The columns that change with the currency rates."""
    whole = money.exact_cost(offer.price, rates)
    if whole is None:
        # Dearer than any known unit, and still below UNKNOWN when multiplied by any amount.
        return {"whole_cost": UNKNOWN, "least_cost": UNKNOWN} | {f"{r}_cost": 1e100 for r in BOUNDED}
    units = {f"{r}_cost": float(whole / (getattr(offer.capacity, r) or 1)) for r in BOUNDED}
    least = whole * slices.share_of(offer, slices.smallest(offer))
    return {"whole_cost": float(whole), "least_cost": float(least), **units}

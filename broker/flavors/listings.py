"""Writes offers to a table of listings, with the columns and unit costs by which SQL filters and ranks them.

Own flavors and peers' flavors are written in the same way. An import or a refresh may write many thousands,
so they are written with bulk statements, in batches that bound the memory.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from sqlalchemy import delete, insert, select, update

from broker.db import Transaction, among
from broker.domain import money, slices
from broker.domain.amounts import Amounts
from broker.domain.money import Rates
from broker.domain.offers import Offer
from broker.flavors.model import Listing

UNKNOWN = 1e200
"""The value of an unknown cost, latency or carbon footprint, which ranks last."""
_UNKNOWN_UNIT_COST = 1e100
"""More than any known unit cost, and still below UNKNOWN when it is multiplied by any amount."""
_BATCH = 1000


class ListingChange(NamedTuple):
    id: str
    offer: Offer
    columns: Mapping[str, Any]
    """The values of the columns that are not derived from the offer, such as `name`."""
    is_new: bool


async def write(
    tx: Transaction, model: type[Listing], changes: Sequence[ListingChange], rates: Rates
) -> None:
    """Insert or update listings, whose pools must be locked. Instances loaded in `tx` do not change."""
    for start in range(0, len(changes), _BATCH):
        batch = changes[start : start + _BATCH]
        inserts: list[dict[str, Any]] = []
        updates: list[dict[str, Any]] = []
        for id, offer, columns, is_new in batch:
            derived = _search_columns(offer) | _cost_columns(offer, rates)
            row = {"id": id, "offer": offer, "updated_at": tx.now, **columns, **derived}
            (inserts if is_new else updates).append(row)
        if inserts:
            await tx.session.execute(insert(model).execution_options(render_nulls=True), inserts)
        if updates:
            await _update(tx, model, updates)
        await _insert_unit_costs(tx, model, {change.id: change.offer for change in batch}, rates)


async def reprice(tx: Transaction, model: type[Listing], currency: str, rates: Rates) -> None:
    """Recompute the costs of every listing that is priced in this currency."""
    # The lock keeps a listing from being deleted before its unit costs are inserted.
    priced = select(model.id, model.offer).where(model.currency == currency).with_for_update(key_share=True)
    priced, after = priced.order_by(model.id).limit(_BATCH), ""
    while rows := (await tx.session.execute(priced.where(model.id > after))).all():
        await _update(tx, model, [{"id": id, **_cost_columns(offer, rates)} for id, offer in rows])
        await _insert_unit_costs(tx, model, {row.id: row.offer for row in rows}, rates)
        after = rows[-1].id


def search_terms(labels: Mapping[str, str], tags: Iterable[str]) -> list[str]:
    """Return each label and tag as a line of JSON, so that no text inside one can match another."""
    return [f"\n{json.dumps(term)}\n" for term in (*labels.items(), *tags)]


async def _update(tx: Transaction, model: type[Listing], rows: list[dict[str, Any]]) -> None:
    """Update listings by id, and delete their unit costs, which the caller then inserts again."""
    units, options = model.unit_cost_model, {"synchronize_session": False}
    await tx.session.execute(update(model), rows, execution_options=options)
    outdated = among(units.listing_id, [row["id"] for row in rows])
    await tx.session.execute(delete(units).where(outdated), execution_options=options)


async def _insert_unit_costs(
    tx: Transaction, model: type[Listing], offers: Mapping[str, Offer], rates: Rates
) -> None:
    rows = [
        {"listing_id": id, "resource": resource, "cost": cost}
        for id, offer in offers.items()
        for resource, cost in _unit_costs(offer, rates)
    ]
    if rows:
        await tx.session.execute(insert(model.unit_cost_model), rows)


def _search_columns(offer: Offer) -> dict[str, Any]:
    service, footprint = offer.service, offer.carbon_footprint
    words = {
        "architecture": offer.architecture,
        "gpu_model": offer.gpu_model,
        "country": offer.location and offer.location.country,
        "category": service and service.category,
    }
    return {
        **{column: word.casefold() if word else None for column, word in words.items()},
        "type": offer.type,
        "search_terms": "".join(search_terms(offer.labels, service.tags if service else ())),
        "minimum": slices.round_up(offer, Amounts(dict.fromkeys((*offer.minimum, *offer.step), 1))),
        "step": offer.step,
        "latency": None if offer.latency_ms is None else float(offer.latency_ms),
        "carbon": fmean(footprint.operational) if footprint and footprint.operational else UNKNOWN,
        "currency": offer.price and offer.price.currency,
    }


def _cost_columns(offer: Offer, rates: Rates) -> dict[str, Any]:
    whole = money.exact_cost(offer.price, rates)
    if whole is None:
        return {"whole_cost": UNKNOWN, "least_cost": UNKNOWN}
    least = whole * slices.share_of(offer, slices.smallest(offer))
    return {"whole_cost": float(whole), "least_cost": float(least)}


def _unit_costs(offer: Offer, rates: Rates) -> Iterator[tuple[str, float]]:
    if offer.type == "K8Slice":
        whole = money.exact_cost(offer.price, rates)
        for resource, size in offer.capacity.items():
            # The division is exact until it is rounded once, so equal unit prices get equal floats.
            yield (
                resource,
                _UNKNOWN_UNIT_COST if whole is None else whole.numerator / (whole.denominator * size),
            )

"""Copies reservations. What one has claimed becomes its line, and a purchased one reads its contract."""

import json
from functools import partial
from typing import Any

import sqlalchemy as sa

from migration_0002 import schema
from migration_0002.rates import StoredRates
from migration_0002.rebuild import Converted, OldTables, Row, convert_rows
from migration_0002.values import amounts_from_list, document, plain_decimal, seller_of, without_none


def copy(old: OldTables) -> None:
    reservations = old["reservations"]
    bundles = reservations.alias()
    items_of_bundle = sa.select(bundles.c["items"]).where(bundles.c.id == reservations.c.bundle)
    query = sa.select(reservations, items_of_bundle.label("items_of_bundle"))
    convert_rows(reservations, partial(_convert, StoredRates(old)), query)


def _convert(rates: StoredRates, reservation: Row) -> Converted:
    is_bundle, is_purchased = reservation["items"] is not None, reservation["contract"] is not None
    seller = seller_of(reservation["candidate"]) or None
    siblings = reservation["items_of_bundle"]  # also None if the bundle has been pruned before its items
    converted = {
        "owner_id": reservation["owner"],
        "is_bundle": is_bundle,
        "position": siblings and json.loads(siblings).index(reservation["id"]),
        "asked": amounts_from_list(reservation["asked"]),
        "max_cost_per_hour": plain_decimal(reservation["max_cost_per_hour"]),
        "seller_id": seller,
        "peer": seller,
        "held_until": None if is_bundle or is_purchased else reservation["expires_at"],
        "renewal": reservation["renewal"] and _pending_renewal(reservation["renewal"]),
        "failed_attempts": reservation["tried"] and _failed_attempts(reservation["tried"]),
    }
    yield schema.reservations, converted

    if reservation["candidate"]:
        line = {
            "reservation": reservation["id"],
            "position": 0,
            "resources": amounts_from_list(reservation["resources"]),
            "quote": None if is_purchased else _quote(rates, reservation),
        }
        yield schema.reservation_lines, line


def _quote(rates: StoredRates, reservation: Row) -> str:
    price, cost = reservation["price"] and json.loads(reservation["price"]), reservation["cost_per_hour"]
    rate = rates.rate_behind(price, cost)
    return document(without_none(price=price, exchangeRate=rate, costPerHour=plain_decimal(cost)))


def _pending_renewal(text: str) -> str:
    renewal = json.loads(text)
    return document(without_none(until=renewal.get("expirationTime"), maxPrice=renewal.get("maxPrice")))


def _failed_attempts(tried: str) -> str:
    return document([_failed_attempt(entry) for entry in json.loads(tried)])


def _failed_attempt(entry: str) -> dict[str, Any]:
    """An entry is `PEER`, `PEER.FLAVOR`, `PEER.FLAVOR ran out`, or like `PEER.FLAVOR cpu 1, memory 2Gi`."""
    candidate, _, rest = entry.partition(" ")
    seller = seller_of(candidate)
    if candidate == seller:
        return {"excludes": "seller", "sellerId": seller}
    attempt = {"sellerId": seller, "candidate": candidate}
    if not rest:
        return {"excludes": "candidate", **attempt}
    if rest == "ran out":
        return {"excludes": "nothing", **attempt}
    quantities = {} if rest == "nothing" else dict(part.split(" ") for part in rest.split(", "))
    return {"excludes": "slice", **attempt, "resources": quantities}

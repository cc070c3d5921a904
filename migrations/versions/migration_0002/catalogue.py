"""Copies this broker's flavors and its peers'. The cost of each resource moves from a column to a row."""

import json
from functools import partial

import sqlalchemy as sa

from migration_0002 import schema
from migration_0002.rebuild import Converted, OldTables, Row, convert_rows
from migration_0002.values import amounts_from_columns


def copy(old: OldTables) -> None:
    convert_rows(old["flavors"], partial(_convert, schema.flavors, schema.flavor_unit_costs))
    convert_rows(old["candidates"], partial(_convert, schema.candidates, schema.candidate_unit_costs))


def _convert(listings: sa.Table, unit_costs: sa.Table, listing: Row) -> Converted:
    # The old columns have a value for each of the six resources. The offer shows which of them apply.
    offer = json.loads(listing["offer"])
    minimum, step = amounts_from_columns(listing, "grain"), amounts_from_columns(listing, "step")
    rounded = offer["minimum"] | offer["step"]
    converted = {
        "search_terms": listing["terms"],
        "minimum": {resource: amount for resource, amount in minimum.items() if resource in rounded},
        "step": {resource: amount for resource, amount in step.items() if resource in offer["step"]},
    }
    yield listings, converted
    for resource, quantity in offer["capacity"].items():
        if listing["type"] == "K8Slice" and quantity not in (0, "0"):
            yield (
                unit_costs,
                {"listing_id": listing["id"], "resource": resource, "cost": listing[f"{resource}_cost"]},
            )

"""Converts values from the way that release 0.1.0 stored them."""

import json
from decimal import Decimal
from typing import Any

from migration_0002.rebuild import Row

LOCAL = "local"
RESOURCES = ("cpu", "memory", "pods", "storage", "gpu", "instances")
"""The six resources of release 0.1.0, in the order of its stored lists."""


def amounts_from_list(text: str) -> dict[str, int]:
    """Convert amounts that are stored as a JSON list, such as `[1000, 0, 3, 0, 0, 0]`."""
    return _amounts(json.loads(text))


def amounts_from_columns(row: Row, prefix: str) -> dict[str, int]:
    """Convert amounts that are stored in the columns `PREFIX_cpu`, `PREFIX_memory` and so on."""
    return _amounts([row[f"{prefix}_{resource}"] for resource in RESOURCES])


def _amounts(listed: list[int]) -> dict[str, int]:
    # SQLite compares JSON as text, so equal amounts must be written alike: sorted, and without zeros.
    return {name: amount for name, amount in sorted(zip(RESOURCES, listed, strict=True)) if amount}


def plain_decimal(text: str | None) -> str | None:
    """Return the number without an exponent, which release 0.1.0 used for a very small one."""
    return None if text is None else f"{Decimal(text):f}"


def seller_of(candidate: str) -> str:
    """Return the name of a candidate's seller, which is also its id. Such a name has no dot."""
    return candidate.partition(".")[0]


def document(value: dict[str, Any] | list[dict[str, Any]] | list[str]) -> str:
    """Return the text of a `Document` column."""
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def without_none(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}

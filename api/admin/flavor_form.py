"""Converts between an offer and the fields of the flavor form."""

from collections.abc import Mapping
from typing import Any

from api.admin import display, forms
from broker.base import schema
from broker.domain.amounts import RESOURCES
from broker.domain.offers import Offer

_SCALAR_FIELDS = (
    "architecture",
    "gpuModel",
    *(f"{part}.{resource}" for part in ("capacity", "minimum", "step") for resource in RESOURCES),
    "price.amount",
    "price.currency",
    "price.period",
    "location.country",
    "location.city",
)


def fields_of(offer: Offer) -> dict[str, str]:
    document = offer.as_json()
    fields = {name: str(_parent(document, name).get(name.rpartition(".")[2], "")) for name in _SCALAR_FIELDS}
    labels = "\n".join(_label_line(*label) for label in offer.labels.items())
    return fields | {"labels": labels, "forSale": "on" if offer.for_sale else ""}


def read(values: Mapping[str, str], before: Offer | None = None) -> Offer:
    """Apply only the fields that were changed, so that an edit keeps whatever the form cannot show."""
    document, shown = (before.as_json(), fields_of(before)) if before else ({}, {})
    changed = {
        name: values[name]
        for name in (*_SCALAR_FIELDS, "labels")
        if name in values and values[name] != display.escape_invisible(shown.get(name, ""))
    }
    if "labels" in changed:
        document["labels"] = _parse_labels(changed.pop("labels"), before.labels if before else {})
    for name, text in changed.items():
        parent, field = _parent(document, name), name.rpartition(".")[2]
        parent.pop(field, None)
        parent.update({field: text.strip()} if text.strip() else {})
    if "amount" not in document.get("price", {}):
        document.pop("price", None)
    document = {name: value for name, value in document.items() if value != {}}
    return schema.parse(Offer, {"capacity": {}, **document, "forSale": bool(values.get("forSale"))})


def _label_line(key: str, value: str) -> str:
    return display.escape_invisible(f"{key}={value}".replace("\n", "\\n"))


def _parse_labels(text: str, before: Mapping[str, str]) -> dict[str, str]:
    """Parse `key=value` lines. Not every label survives that format, so an unchanged line keeps its label."""
    lines = text.split("\n")
    kept = {key: value for key, value in before.items() if _label_line(key, value) in lines}
    unchanged = {_label_line(*label) for label in kept.items()}
    return kept | forms.pairs("labels", [line for line in lines if line not in unchanged])


def _parent(document: dict[str, Any], name: str) -> dict[str, Any]:
    outer = name.rpartition(".")[0]
    parent: dict[str, Any] = document.setdefault(outer, {}) if outer else document
    return parent

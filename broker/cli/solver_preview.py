"""Finds what a solver would buy now, so that its price is shown before the solver starts."""

from collections.abc import Iterator
from decimal import Decimal
from typing import TYPE_CHECKING

from broker.cli import purchase_terms
from broker.cli.api_calls import broker_currency, object_path, omit_unset
from broker.cli.exit_codes import CommandError, ExitCode
from broker.cli.output import formatting, terminal
from broker.cli.output.tables import Document

if TYPE_CHECKING:
    from broker.cli.client.http import Client

_MAX_CANDIDATES = 20


def confirm(client: "Client", solver: Document) -> str | None:
    """Ask whether the solver may buy, and return the highest cost per hour that the user has confirmed."""
    currency = broker_currency(client)
    max_cost: str | None = solver["selector"].get("maxCostPerHour")
    if "resumes" in solver:
        best: Document | None = _resumed_terms(client, solver["resumes"])
    elif best := _discover_best(client, solver["selector"]):
        terminal.note(f"The best match is {_summary(best)}, at {formatting.hourly_cost(best, currency)}.")
    if max_cost is not None:
        purchase_terms.confirm(solver | {"costPerHour": max_cost}, currency, is_limit=True)
        return max_cost
    if best is None:
        raise CommandError(
            "Nothing on offer matches at a cost that can be compared, so there is no price to confirm. "
            "To wait for a match, give --max-cost.",
            ExitCode.NO_CAPACITY,
        )
    purchase_terms.confirm(solver | best, currency)
    return best.get("costPerHour")


def _resumed_terms(client: "Client", id: str) -> Document:
    """A solver that resumes a contract buys nothing else, so return that contract's price."""
    contract = client.get(object_path("contracts", id))
    terminal.note(f"It resumes {id}, which had {formatting.amounts(contract['resources'])}.")
    return {name: contract[name] for name in ("costPerHour", "price") if name in contract}


def _discover_best(client: "Client", selector: Document) -> Document | None:
    """Return the best match that is free, or else the best that the solver would wait for."""
    discovery = client.call(
        "POST", "/v1/discoveries", {"selector": selector, "maxCandidates": _MAX_CANDIDATES}
    )
    client.call("DELETE", object_path("discoveries", discovery["id"]))
    listed = sorted(filter(_is_comparable, discovery["candidates"]), key=_is_partly_taken)
    best = listed[0] if listed else next(filter(_is_comparable, _taken_matches(client, discovery)), None)
    if best is None and discovery["candidates"]:
        skipped = discovery["candidates"][0]
        currency = skipped["price"]["currency"]
        terminal.note(f"{skipped['id']} matches, but there is no rate for {currency}. An admin can set one.")
    return best


def _taken_matches(client: "Client", discovery: Document) -> Iterator[Document]:
    """Yield the misses that lack only free capacity, each with the slice and the cost that it would have."""
    from broker.base import schema
    from broker.domain import slices
    from broker.domain.amounts import format_amounts
    from broker.domain.offers import Offer
    from broker.domain.selectors import Selector

    asked = schema.parse(Selector, discovery["selector"], lenient=True).slice
    known = client.get("/v1/rates")
    rates = {code: Decimal(rate) for code, rate in known["rates"].items()} | {known["currency"]: Decimal(1)}
    for miss in discovery["misses"]:
        if all("free" in lack for lack in miss["lacks"]):
            candidate = client.get(object_path("candidates", miss["candidate"]))
            offer = schema.parse(Offer, candidate, lenient=True)
            amounts = slices.slice_for(offer, asked, offer.capacity)
            if amounts.fits_in(offer.capacity):
                cost, price = slices.cost_of(offer, amounts, rates), slices.price_of(offer, amounts)
                yield {"id": candidate["id"], "slice": format_amounts(amounts)} | omit_unset(
                    costPerHour=None if cost is None else f"{cost:f}", price=price and price.as_json()
                )


def _is_comparable(candidate: Document) -> bool:
    """A solver buys no stated price that it cannot convert."""
    return "costPerHour" in candidate or "price" not in candidate


def _is_partly_taken(candidate: Document) -> bool:
    """A selector with no amounts lists such a flavor, but asks for all of it."""
    capacity, free = candidate["capacity"], candidate["free"]
    return candidate["slice"] == capacity and any(free.get(name) != size for name, size in capacity.items())


def _summary(candidate: Document) -> str:
    return f"{formatting.amounts(candidate['slice'])} of {candidate['id']}"

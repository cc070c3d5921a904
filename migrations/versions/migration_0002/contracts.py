"""Copies contracts and sales.

Release 0.1.0 overwrote a contract when it was renewed. So each contract gets a single term, which runs from
the purchase to the present end, at the latest price.
"""

import json
from functools import partial

from migration_0002 import schema
from migration_0002.rates import StoredRates
from migration_0002.rebuild import Converted, OldTables, Row, convert_rows
from migration_0002.values import amounts_from_list, document, plain_decimal, seller_of, without_none


def copy(old: OldTables) -> None:
    convert_rows(old["contracts"], partial(_convert_contract, StoredRates(old)))
    convert_rows(old["sales"], _convert_sale)


def _convert_contract(rates: StoredRates, contract: Row) -> Converted:
    term_id, seller, flag = f"{contract['id']}/1", seller_of(contract["candidate"]), contract["flag"]
    converted = {
        "owner_id": contract["owner"],
        "seller_id": seller,
        "peer": seller,
        "term_id": term_id,
        "recorded_conditions": document([{"code": _condition_code(flag), "message": flag}]) if flag else None,
    }
    yield schema.contracts, converted

    price = contract["price"] and json.loads(contract["price"])
    term = {
        "id": term_id,
        "contract": contract["id"],
        "revision": 1,
        "starts_at": contract["created_at"],
        "ends_at": contract["expires_at"],
        "price_amount": price and price["amount"],
        "price_currency": price and price["currency"],
        "price_period": price and price["period"],
        "exchange_rate": rates.rate_behind(price, contract["cost_per_hour"]),
        "cost_per_hour": plain_decimal(contract["cost_per_hour"]),
    }
    yield schema.contract_terms, term

    line = {"term": term_id, "position": 0, "resources": amounts_from_list(contract["resources"])}
    yield schema.contract_lines, line


def _condition_code(flag: str) -> str:
    """The conditions of a shrunk or withdrawn flavor were derived from the pool, and never stored."""
    if flag.startswith("Its seller says"):
        return "FlaggedBySeller"
    if flag.startswith("Its seller renewed it above the agreed price"):
        return "Overcharged"
    return "Orphaned"


def _convert_sale(sale: Row) -> Converted:
    identity = json.loads(sale["buyer"])
    buyer = without_none(
        nodeId=identity["ID"],
        address=identity["IP"],
        domain=identity["domain"],
        liqoId=identity.get("additionalInformation", {}).get("liqoID"),
    )
    yield schema.sales, {"owner_id": sale["owner"], "buyer": document(buyer)}

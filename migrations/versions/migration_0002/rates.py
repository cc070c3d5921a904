"""Recovers the exchange rate behind a stored cost. Release 0.1.0 kept only the latest rate of a currency."""

import json
import math
from fractions import Fraction

import sqlalchemy as sa
from alembic import op

from migration_0002.rebuild import OldTables

_HOURS: dict[str, Fraction | int] = {
    "second": Fraction(1, 3600),
    "minute": Fraction(1, 60),
    "hour": 1,
    "day": 24,
    "week": 168,
    "month": 730,
    "year": 8760,
}
_MILLION = 10**6


class StoredRates:
    def __init__(self, old: OldTables) -> None:
        facts = {fact.id: fact.value for fact in op.get_bind().execute(sa.select(old["facts"]))}
        self._own_currency = facts.get("currency")
        self._rates: dict[str, str] = json.loads(facts.get("rates", "{}"))

    def rate_behind(self, price: dict[str, str] | None, cost_per_hour: str | None) -> str | None:
        """Return the rate at which the price has that cost, or None if the rate has changed since."""
        if price is None or cost_per_hour is None:
            return None
        if price["currency"] == self._own_currency:
            return "1"
        rate = self._rates.get(price["currency"])
        if rate is None:
            return None
        exact = Fraction(price["amount"]) * Fraction(rate) / _HOURS[price["period"]]
        # A cost is rounded up to a millionth.
        return rate if math.ceil(exact * _MILLION) == Fraction(cost_per_hour) * _MILLION else None

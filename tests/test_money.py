from decimal import Decimal
from fractions import Fraction

import pytest
from pydantic import ValidationError

from broker.domain.money import Price, cost_per_hour, is_more_expensive

RATES = {"EUR": Decimal(1), "USD": Decimal("0.9")}


def price(text):
    return text and Price(**dict(zip(("amount", "currency", "period"), text.split(" ", 2), strict=False)))


@pytest.mark.parametrize(
    ("text", "cost"),
    [
        ("3.20 EUR", "3.20"),
        ("1 eur h", "1.00"),
        ("1 EUR per minute", "60.00"),
        ("24 EUR Daily", "1.00"),
        ("730 USD monthly", "0.90"),
        ("8760 EUR years", "1.00"),
        ("0 EUR", "0.00"),
        ("0.000000001 EUR year", "0.000001"),
    ],
)
def test_a_cost_is_per_hour_in_the_brokers_currency(text, cost):
    assert str(cost_per_hour(price(text), RATES)) == cost


@pytest.mark.parametrize("text", [None, "1 NOK"])
def test_an_unknown_price_or_currency_has_no_cost(text):
    assert cost_per_hour(price(text), RATES) is None


@pytest.mark.parametrize("text", ["-1 EUR", "NaN EUR", "3,20 EUR", "1e9 EUR", "1 €", "1 EUR m", "1 EUR 10h"])
def test_a_price_that_could_be_misread_is_refused(text):
    with pytest.raises(ValidationError):
        price(text)


@pytest.mark.parametrize(
    ("new", "old", "expected"),
    [
        ("24 NOK day", "1 NOK", False),
        ("25 NOK day", "1 NOK", True),
        ("1 USD", "0.95 EUR", False),
        ("0.01 NOK", "1 EUR", True),
        (None, "1 EUR", True),
        (None, None, False),
    ],
)
def test_a_price_that_cannot_be_compared_counts_as_more_expensive(new, old, expected):
    assert is_more_expensive(price(new), price(old), RATES) is expected


@pytest.mark.parametrize("factor", [Fraction(1, 3), Fraction(1, 10**30), Fraction(10**6)])
def test_a_computed_price_can_be_stored_and_read_again(factor):
    computed = price("999999999999 EUR").times(factor)
    assert Price(**computed.as_json()) == computed

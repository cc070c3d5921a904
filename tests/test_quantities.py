import decimal
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from broker.domain import quantities
from tests.support.hypothesis_settings import seeded

OVER = "over the limit"

# A quantity, then its millicores as demand, then its bytes as supply.
VALID = [
    ("0", 0, 0),
    ("1", 1000, 1),
    ("+1", 1000, 1),
    ("1.", 1000, 1),
    ("1000m", 1000, 1),
    ("0.5", 500, 0),
    (".5", 500, 0),
    ("0.0001", 1, 0),
    ("1947481697n", 1948, 1),
    ("1500u", 2, 0),
    ("1e-3", 1, 0),
    ("1e3", 10**6, 1000),
    ("1E3", 10**6, 1000),
    ("1k", 10**6, 1000),
    ("1Ki", 1_024_000, 1024),
    ("129e6", OVER, 129_000_000),
    ("937500k", OVER, 937_500_000),
    ("1.5Gi", OVER, 3 * 2**29),
    ("14162554060800m", OVER, 14_162_554_060),
    ("9007199254740993", OVER, 2**53 + 1),
    ("1E", OVER, OVER),
    ("8Ei", OVER, OVER),
    ("1e30", OVER, OVER),
    ("1e999", OVER, OVER),
    (2, 2000, 2),
    (0.1, 100, 0),
    (2**63 - 1, OVER, OVER),
]
MALFORMED = ["-1", "1K", "1gi", "4GB", "1 Gi", "0,5", "1_000", "NaN", "", ".", "Gi", "1\n", "٣", "0x10"]
MALFORMED += ["1e1000000000", "1" * 65, float("inf"), True, None, [1]]


def outcome(resource, value, *, demand):
    try:
        return quantities.parse(resource, value, demand=demand)
    except ValueError as error:
        return OVER if OVER in str(error) else str(error)


@pytest.mark.parametrize(("value", "millicores", "size"), VALID)
def test_demand_rounds_up_and_supply_rounds_down_within_the_limits(value, millicores, size):
    assert outcome("cpu", value, demand=True) == millicores
    assert outcome("memory", value, demand=False) == size


@pytest.mark.parametrize("value", MALFORMED)
def test_what_kubernetes_refuses_is_refused(value):
    for resource, demand in (("cpu", True), ("memory", False)):
        with pytest.raises(ValueError, match="a quantity"):
            quantities.parse(resource, value, demand=demand)


@pytest.mark.parametrize(
    ("value", "advice"),
    [
        ("4 GB", "4G or 4Gi"),
        ("0,5", "0.5"),
        ("1,500 MiB", "1500Mi or 1.500Mi, whichever you mean"),
        ("1.2.3Gi", "a number with an optional suffix, such as 500m, 4 or 8Gi"),
    ],
)
def test_a_refusal_says_what_to_write_instead(value, advice):
    assert outcome("memory", value, demand=True).endswith(f": write {advice}")


@pytest.mark.parametrize(
    ("resource", "amount", "text"),
    [("cpu", 1500, "1500m"), ("cpu", 4000, "4"), ("memory", 2**33, "8Gi"), ("pods", 1000, "1000")],
)
def test_an_amount_is_written_as_people_write_it(resource, amount, text):
    assert quantities.render(resource, amount) == text


@pytest.mark.parametrize(
    ("resource", "value", "amount", "text"),
    [
        ("hugepages-2Mi", "1024Mi", 2**30, "1Gi"),
        ("ephemeral-storage", "5G", 5 * 10**9, "5G"),
        ("google.com/tpu", "4", 4, "4"),
        ("rdma/ib", "1k", 1000, "1000"),
    ],
)
def test_huge_pages_are_bytes_and_extended_resources_are_counts(resource, value, amount, text):
    assert quantities.parse(resource, value, demand=True) == amount
    assert quantities.render(resource, amount) == text
    assert outcome(resource, "1E", demand=True) == OVER


@seeded(100)
@given(st.sampled_from(sorted(quantities.LIMITS)), st.integers(0, 2**30), st.integers(0, 50))
def test_what_is_written_reads_back_the_same(resource, number, shift):
    amount = min(number << shift, quantities.LIMITS[resource])
    text = quantities.render(resource, amount)
    assert [quantities.parse(resource, text, demand=demand) for demand in (True, False)] == [amount] * 2


POWERS = {suffix: (10, 3 * power) for power, suffix in enumerate(["n", "u", "m", "", *"kMGTPE"], -3)}
POWERS |= {f"{letter}i": (2, 10 * power) for power, letter in enumerate("KMGTPE", 1)}
digits = st.text("0123456789", min_size=1, max_size=20)
numbers = st.builds(str.format, st.sampled_from(["{}", "+{}", "{}.", ".{}", "{}.{}"]), digits, digits)
exponents = st.builds(
    lambda form, power: (form.format(power), (10, power)),
    st.sampled_from(["e{}", "E{}", "e{:+}", "E{:03}"]),
    st.integers(-20, 20) | st.integers(-999, 999),
)
suffixes = st.sampled_from(sorted(POWERS.items())) | exponents
resources = st.sampled_from(sorted(quantities.LIMITS))


@seeded(200)
@given(resources, numbers, suffixes, st.booleans())
def test_every_notation_has_the_value_that_decimal_arithmetic_gives(resource, number, suffix, demand):
    letters, (base, power) = suffix
    with decimal.localcontext(prec=200):
        value = decimal.Decimal(number) * decimal.Decimal(base) ** power * (1000 if resource == "cpu" else 1)
        whole = int(value.to_integral_value(decimal.ROUND_CEILING if demand else decimal.ROUND_FLOOR))
    expected = whole if whole <= quantities.LIMITS[resource] else OVER
    assert outcome(resource, number + letters, demand=demand) == expected


@st.composite
def typos(draw):
    """Generate a quantity with a stray character in it."""
    text = draw(numbers) + draw(suffixes)[0]
    place = draw(st.integers(0, len(text)))
    stray = draw(st.sampled_from(" _,.-+bBiK\n\0\xa0\ud800٣²") | st.characters())
    return text[:place] + stray + text[place:]


@seeded(200)
@given(resources, typos() | st.text() | st.floats() | st.integers())
def test_anything_else_is_in_bounds_or_refused_with_advice_that_works(resource, value):
    up, down = (outcome(resource, value, demand=demand) for demand in (True, False))
    if isinstance(up, int):
        assert re.fullmatch(quantities.PATTERN, str(value))
        assert 0 <= down <= up <= min(down + 1, quantities.LIMITS[resource])
    elif up != OVER:
        assert (up.isprintable(), "is not a quantity" in up) == (True, True)
        advice = re.search(r"quantity: write ((?:\S+ or )*\S+?)(?:, whichever you mean)?$", up)
        for suggestion in advice[1].split(" or ") if advice else ():
            quantities.exact(suggestion)

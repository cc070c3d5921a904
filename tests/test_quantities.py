import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from broker import quantities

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
    ("resource", "amount", "text"),
    [("cpu", 1500, "1500m"), ("cpu", 4000, "4"), ("memory", 2**33, "8Gi"), ("pods", 1000, "1000")],
)
def test_an_amount_is_written_as_people_write_it(resource, amount, text):
    assert quantities.render(resource, amount) == text


@settings(deadline=None, database=None)
@given(st.sampled_from(sorted(quantities.LIMITS)), st.integers(0, 2**30), st.integers(0, 50))
def test_what_is_written_reads_back_the_same(resource, number, shift):
    amount = min(number << shift, quantities.LIMITS[resource])
    text = quantities.render(resource, amount)
    assert [quantities.parse(resource, text, demand=demand) for demand in (True, False)] == [amount] * 2

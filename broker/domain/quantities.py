"""Kubernetes quantities: one strict, bounded and exact parser, and the way back to text."""

import math
import re
from fractions import Fraction
from functools import lru_cache

from broker.base.names import quoted

_BINARY = {"Ei": 2**60, "Pi": 2**50, "Ti": 2**40, "Gi": 2**30, "Mi": 2**20, "Ki": 2**10}
_DECIMAL = {"E": 10**18, "P": 10**15, "T": 10**12, "G": 10**9, "M": 10**6, "k": 10**3}
_FRACTIONS = {"m": Fraction(1, 10**3), "u": Fraction(1, 10**6), "n": Fraction(1, 10**9)}
_SUFFIXES: dict[str, int | Fraction] = {**_BINARY, **_DECIMAL, **_FRACTIONS, "": 1}

PATTERN = r"^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$"
MAX_LENGTH = 64
_match = re.compile(PATTERN).fullmatch

# Small enough that the sum of any few amounts still fits a 64-bit column.
LIMITS = {
    "cpu": 10**10,
    "memory": 2**59,
    "pods": 10**9,
    "storage": 2**59,
    "gpu": 10**6,
    "instances": 10**6,
}
COUNTS = frozenset({"pods", "gpu", "instances"})


def exact(value: object) -> Fraction:
    """The exact value of a quantity given as text or as a number."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("must be a quantity such as 500m, 4 or 8Gi")
    text = str(value)
    found = _match(text) if len(text) <= MAX_LENGTH else None
    if not found:
        raise ValueError(f"{quoted(text)} is not a quantity: {_advice(text)}")
    number, suffix = found[1], found[2] or ""
    scale = _SUFFIXES.get(suffix) or Fraction(10) ** int(suffix[1:])
    return Fraction(int(number) * scale) if number.isdigit() else Fraction(number) * scale


def parse(resource: str, value: object, *, demand: bool) -> int:
    """Millicores, bytes or a count. Demand rounds up and supply rounds down, so nothing is oversold."""
    if type(value) is not str and type(value) is not int:
        return _parse.__wrapped__(resource, value, demand)
    return _parse(resource, value, demand)


@lru_cache(maxsize=4096)
def _parse(resource: str, value: object, demand: bool) -> int:
    amount = exact(value) * 1000 if resource == "cpu" else exact(value)
    whole = math.ceil(amount) if demand else math.floor(amount)
    if whole > LIMITS[resource]:
        raise ValueError(f"{quoted(value)} is over the limit of {render(resource, LIMITS[resource])}")
    return whole


def render(resource: str, amount: int) -> str:
    """The shortest usual spelling that parses back to the same amount."""
    if resource == "cpu":
        return f"{amount}m" if amount % 1000 else str(amount // 1000)
    if amount and resource not in COUNTS:
        spellings = (
            f"{amount // size}{unit}" for unit, size in (_BINARY | _DECIMAL).items() if not amount % size
        )
        return min(spellings, key=len, default=str(amount))
    return str(amount)


def approximate(resource: str, amount: int) -> str:
    """A rounded spelling, for tables that people read."""
    if resource in ("memory", "storage"):
        for unit, size in _BINARY.items():
            if amount >= size:
                return f"{amount / size:.1f}".removesuffix(".0") + unit
    return render(resource, amount)


def _advice(text: str) -> str:
    if len(text) > MAX_LENGTH:
        return f"it has more than {MAX_LENGTH} characters"
    if text.startswith("-"):
        return "it cannot be negative"
    tidy = re.sub(r"[\s_]", "", text)
    if re.match(r"[1-9][0-9]{0,2},[0-9]{3}(?![0-9,])", tidy):  # thousands, or a decimal comma
        readings, hint = [tidy.replace(",", ""), tidy.replace(",", ".")], ", whichever you mean"
    else:
        readings, hint = [tidy.replace(",", "." if tidy.count(",") == 1 else "")], ""
    if spellings := [spelling for reading in readings for spelling in _spellings(reading)]:
        return f"write {' or '.join(spellings)}{hint}"
    return "write a number with an optional suffix, such as 500m, 4 or 8Gi"


def _spellings(text: str) -> list[str]:
    """The quantities that it may stand for: 4GB may be 4G or 4Gi."""
    guesses = [text]
    if not _match(text) and (sized := re.fullmatch(r"([0-9.]+)([kmgtpe])(i?)b?", text, re.IGNORECASE)):
        number, letter = sized[1], sized[2].upper()
        guesses = [*([] if sized[3] else [number + letter.replace("K", "k")]), f"{number}{letter}i"]
    return [guess for guess in guesses if _match(guess) and len(guess) <= MAX_LENGTH]

"""Generates a service's input from its JSON Schema. That may come from a peer, so the work is bounded."""

import math
import secrets
import string
from typing import Any

DEFAULT_LENGTH = 24
MAX_LENGTH = 1024
MAX_DEPTH = 8
MAX_VALUES = 1000


def complete(schema: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """Return the given values, plus one for each other property that is required or has a default."""
    return _Generator().object(schema, given, 0)


class _Generator:
    """Supports only the basic keywords. The seller validates the result, and names any invalid field."""

    def __init__(self) -> None:
        self._values_left = MAX_VALUES

    def object(self, schema: dict[str, Any], given: dict[str, Any], depth: int) -> dict[str, Any]:
        properties, values = _typed(schema, "properties", dict), dict(given)
        required = [name for name in _typed(schema, "required", list) if isinstance(name, str)]
        defaulted = [name for name in properties if "default" in _typed(properties, name, dict)]
        for name in [*required, *defaulted]:
            inner = _typed(properties, name, dict)
            if isinstance(values.get(name), dict) and name in given:
                values[name] = self.object(inner, given[name], depth + 1)
            elif name not in values and self._values_left > 0 and depth < MAX_DEPTH:
                values[name] = self._value(inner, depth + 1)
        return values

    def _value(self, schema: dict[str, Any], depth: int) -> Any:
        self._values_left -= 1
        for keyword in ("const", "default"):
            if keyword in schema:
                return schema[keyword]
        if choices := _typed(schema, "enum", list):
            return choices[0]
        types = _typed(schema, "type", list) or [schema.get("type")]
        match next((name for name in types if name != "null"), None):
            case "object":
                return self.object(schema, {}, depth)
            case "array":
                count = min(_number(schema, "minItems", 0), MAX_VALUES) if depth < MAX_DEPTH else 0
                items = _typed(schema, "items", dict)
                return [self._value(items, depth + 1) for _ in range(int(count)) if self._values_left > 0]
            case "boolean":
                return False
            case "integer" | "number":
                return _small_number(schema)
        return _random_string(schema)


def _random_string(schema: dict[str, Any]) -> str:
    """Return a letter, then letters and digits, which is valid as a password, user name or object name."""
    wanted = max(DEFAULT_LENGTH, _number(schema, "minLength", 0))
    length = int(min(wanted, _number(schema, "maxLength", MAX_LENGTH), MAX_LENGTH))
    letters = string.ascii_lowercase
    return "".join(secrets.choice(letters + string.digits if index else letters) for index in range(length))


def _small_number(schema: dict[str, Any]) -> float:
    """Return 1, or the nearest number that the bounds allow. A replica count of 0 would start nothing."""
    low = max(_number(schema, "minimum", 1), _number(schema, "exclusiveMinimum", 0) + 1)
    high = min(_number(schema, "maximum", low), _number(schema, "exclusiveMaximum", low + 1) - 1)
    return min(math.ceil(low), high) if schema.get("type") == "number" else math.floor(min(low, high))


def _number(schema: dict[str, Any], keyword: str, default: float) -> float:
    value = schema.get(keyword)
    return value if isinstance(value, int | float) and abs(value) < 2**63 else default


def _typed(schema: dict[str, Any], keyword: str, expected: type) -> Any:
    """Return a keyword's value if it has the expected type, and otherwise an empty value of that type."""
    value = schema.get(keyword)
    return value if isinstance(value, expected) else expected()

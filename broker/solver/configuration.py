"""Makes up a service's input from its JSON Schema. The schema may be a stranger's, so the work is bounded."""

import math
import secrets
import string
from typing import Any

LENGTH = 24
MAX_LENGTH = 1024
MAX_DEPTH = 8
MAX_VALUES = 1000


def complete(schema: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """What was given, and a value for each other property that is required or has a default."""
    return _Generator().object(schema, given, 0)


class _Generator:
    """Knows the plain keywords only. The seller checks the result, and names what it will not take."""

    def __init__(self) -> None:
        self._left = MAX_VALUES

    def object(self, schema: dict[str, Any], given: dict[str, Any], depth: int) -> dict[str, Any]:
        properties, values = _part(schema, "properties", dict), dict(given)
        required = [name for name in _part(schema, "required", list) if isinstance(name, str)]
        defaulted = [name for name in properties if "default" in _part(properties, name, dict)]
        for name in [*required, *defaulted]:
            inner = _part(properties, name, dict)
            if isinstance(values.get(name), dict) and name in given:
                values[name] = self.object(inner, given[name], depth + 1)
            elif name not in values and self._left > 0 and depth < MAX_DEPTH:
                values[name] = self._value(inner, depth + 1)
        return values

    def _value(self, schema: dict[str, Any], depth: int) -> Any:
        self._left -= 1
        for keyword in ("const", "default"):
            if keyword in schema:
                return schema[keyword]
        if choices := _part(schema, "enum", list):
            return choices[0]
        kinds = _part(schema, "type", list) or [schema.get("type")]
        match next((kind for kind in kinds if kind != "null"), None):
            case "object":
                return self.object(schema, {}, depth)
            case "array":
                count = min(_number(schema, "minItems", 0), MAX_VALUES) if depth < MAX_DEPTH else 0
                items = _part(schema, "items", dict)
                return [self._value(items, depth + 1) for _ in range(int(count)) if self._left > 0]
            case "boolean":
                return False
            case "integer" | "number":
                return _least(schema)
        return _word(schema)


def _word(schema: dict[str, Any]) -> str:
    """Lower-case letters and digits, a letter first: good as a password, a user name or an object's name."""
    wanted = max(LENGTH, _number(schema, "minLength", 0))
    length = int(min(wanted, _number(schema, "maxLength", MAX_LENGTH), MAX_LENGTH))
    letters = string.ascii_lowercase
    return "".join(secrets.choice(letters + string.digits if place else letters) for place in range(length))


def _least(schema: dict[str, Any]) -> float:
    """1, or the nearest to it that the bounds allow: a count of 0 would start nothing."""
    low = max(_number(schema, "minimum", 1), _number(schema, "exclusiveMinimum", 0) + 1)
    high = min(_number(schema, "maximum", low), _number(schema, "exclusiveMaximum", low + 1) - 1)
    return min(math.ceil(low), high) if schema.get("type") == "number" else math.floor(min(low, high))


def _number(schema: dict[str, Any], keyword: str, otherwise: float) -> float:
    value = schema.get(keyword)
    return value if isinstance(value, int | float) and abs(value) < 2**63 else otherwise


def _part(schema: dict[str, Any], keyword: str, kind: type) -> Any:
    value = schema.get(keyword)
    return value if isinstance(value, kind) else kind()

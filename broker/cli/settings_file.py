"""Parses the JSON or YAML file of `--config`.

Unlike in a manifest, YAML's numbers and booleans keep their types here, because a service's schema may
require them.
"""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

import yaml

from broker.base.errors import InvalidRequest
from broker.base.names import printable, quoted

_MAX_JSON_CHARACTERS = 8 * 2**20


def parse(name: str, data: bytes) -> dict[str, Any]:
    try:
        settings = _load(data)
    except yaml.YAMLError as error:
        reason = printable(" ".join(str(error).split()))
        raise InvalidRequest(f"{name}: is not valid JSON or YAML: {reason}") from None
    except RecursionError:
        raise InvalidRequest(f"{name}: is nested too deeply") from None
    except TypeError:
        raise InvalidRequest(f"{name}: has a key that JSON cannot hold. Put it in quotes") from None
    except ValueError as error:
        raise InvalidRequest(f"{name}: {error}") from None
    if not isinstance(settings, dict):
        raise InvalidRequest(f"{name}: must hold one object, with the service's settings")
    return settings


def _load(data: bytes) -> Any:
    try:
        # PyYAML cannot parse all JSON: it refuses tabs, and reads 1e3 as a string.
        return json.loads(data, object_pairs_hook=_json_object, parse_constant=str)
    except (json.JSONDecodeError, UnicodeDecodeError):
        return _as_json(yaml.load(data, _UniqueKeyLoader))


def _as_json(value: Any) -> Any:
    """Turn what only YAML has, such as dates and NaN, into strings. Aliases expand only up to a limit."""
    text = ""
    for chunk in json.JSONEncoder(default=str).iterencode(value):
        text += chunk
        if len(text) > _MAX_JSON_CHARACTERS:
            raise ValueError("is too large once its aliases are expanded")
    return json.loads(text, parse_constant=str)


def _json_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    _require_unique(key for key, _ in pairs)
    return dict(pairs)


class _UniqueKeyLoader(yaml.SafeLoader):
    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        _require_unique(key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode))
        return node


def _require_unique(keys: Iterable[str]) -> None:
    """Both parsers would silently keep the last value of a repeated key."""
    for key, count in Counter(keys).items():
        if count > 1:
            raise ValueError(f"{quoted(key)} is given twice")

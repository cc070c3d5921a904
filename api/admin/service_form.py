"""Builds form fields from a service's configuration schema, which may come from a peer and is untrusted."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from broker.base import documents
from broker.base.errors import InvalidRequest
from broker.domain.offers import Service

_MAX_FIELDS = 100


class Input(NamedTuple):
    key: str
    hint: str
    default: str
    is_text: bool
    """Whether the value is a string. Any other value is entered as JSON."""
    is_secret: bool
    is_required: bool
    choices: list[str]

    @property
    def name(self) -> str:
        return f"configuration.{self.key}"


def inputs(service: Service | None) -> list[Input]:
    schema = service.configuration_schema if service else {}
    properties, required = _get_typed(schema, "properties", dict), _get_typed(schema, "required", list)
    return [_input(key, rule, key in required) for key, rule in list(properties.items())[:_MAX_FIELDS]]


def read(service: Service | None, values: Mapping[str, str]) -> dict[str, Any] | None:
    configuration = {}
    for field in inputs(service):
        if text := values.get(field.name):
            try:
                configuration[field.key] = text if field.is_text else documents.read_json(text.encode())
            except InvalidRequest:
                raise InvalidRequest.for_field(
                    field.name, 'write it as JSON, such as 3, true or ["a"]'
                ) from None
    return configuration or None


def _input(key: str, rule: Any, is_required: bool) -> Input:
    rule = rule if isinstance(rule, dict) else {}
    choices = [True, False] if rule.get("type") == "boolean" else _get_typed(rule, "enum", list)
    is_text = rule.get("type", "string") == "string" and all(isinstance(choice, str) for choice in choices)
    to_text = str if is_text else json.dumps
    return Input(
        key,
        hint=_get_typed(rule, "description", str)[:300],
        default=to_text(rule["default"]) if "default" in rule else "",
        is_text=is_text,
        is_secret=rule.get("writeOnly") is True or "password" in f"{key} {rule.get('format')}".lower(),
        is_required=is_required,
        choices=[to_text(choice) for choice in choices[:_MAX_FIELDS]],
    )


def _get_typed(schema: dict[str, Any], name: str, kind: type) -> Any:
    value = schema.get(name)
    return value if isinstance(value, kind) else kind()

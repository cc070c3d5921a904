import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from broker.solver.configuration import complete


def requiring(**properties):
    return {"type": "object", "required": list(properties), "properties": properties}


@pytest.mark.parametrize(
    "value",
    [
        {},
        {"type": "string", "minLength": 40},
        {"type": "string", "maxLength": 5, "pattern": "^[a-z][a-z0-9]*$"},
        {"type": ["null", "string"]},
        {"enum": ["small", "large"]},
        {"const": 3},
        {"type": "boolean"},
        {"type": "integer", "minimum": 1024},
        {"type": "integer", "exclusiveMaximum": 0},
        {"type": "number", "minimum": 0.25, "maximum": 0.5},
        {"type": "array", "minItems": 2, "uniqueItems": True, "items": {"type": "string"}},
        requiring(inner={"type": "string"}),
    ],
)
def test_generated_values_meet_the_schema(value):
    schema = requiring(value=value)
    Draft202012Validator(schema).validate(complete(schema, {}))


def test_given_values_win_defaults_are_used_and_optional_ones_are_left_out():
    schema = requiring(user={"type": "string"}, admin=requiring(name={}, port={"default": 5432}))
    schema["properties"] |= {"size": {"default": "small"}, "note": {"type": "string"}}
    values = complete(schema, {"user": "", "admin": {"name": "ada"}})
    assert values == {"user": "", "admin": {"name": "ada", "port": 5432}, "size": "small"}


def test_a_schema_that_asks_for_a_huge_value_gets_a_bounded_one():
    value = {"type": "string", "minLength": 10**9}
    for _ in range(20):
        value = {"type": "array", "minItems": 10**9, "items": value}
    assert len(json.dumps(complete(requiring(value=value), {}))) < 2**20


KEYWORDS = st.sampled_from(
    ["type", "required", "properties", "items", "enum", "minItems", "maxLength", "minimum"]
)
SCALARS = st.none() | st.booleans() | st.floats() | st.integers() | KEYWORDS
TYPES = st.sampled_from(["object", "array", "integer", "number"])
ANY_JSON = st.recursive(
    SCALARS | TYPES, lambda inner: st.lists(inner) | st.dictionaries(KEYWORDS, inner), max_leaves=12
)


@settings(deadline=None)
@given(st.dictionaries(KEYWORDS, ANY_JSON))
def test_a_malformed_schema_never_stops_a_solver(value):
    assert "value" in complete(requiring(value=value), {})

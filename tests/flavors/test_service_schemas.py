"""A service's configuration schema can have errors that appear only when it is used."""

import pytest

pytestmark = pytest.mark.engines("sqlite")

BROKEN = [
    {"$ref": "#"},
    {"$ref": "#/missing"},
    {"$ref": "#/title", "title": "not a schema"},
    {"$ref": "#/minimum/deeper", "minimum": 1},
    {"$ref": "#/required/first", "required": ["a"]},
    {"$ref": "#/notes", "notes": {"type": "unheard-of"}},
    {"$ref": "#/notes", "notes": {"properties": {"a": {"pattern": "("}}}},
    {"properties": {"a": {"pattern": r"\p{L}"}}},
    {"properties": {"a": {"pattern": "a{99999999999}"}}},
    {"$schema": "http://json-schema.org/draft-04/schema#", "patternProperties": {"(": {}}},
]


async def test_a_broken_schema_is_refused_when_it_is_offered_or_named_when_it_is_used(broker):
    for schema in BROKEN:
        service = {"name": "db", "configurationSchema": schema}
        body = {"type": "Service", "capacity": {"instances": 1}, "service": service}
        reply = await broker.send("PUT", "/v1/flavors/db", body)
        if reply.status < 300:
            claim = {"candidate": "local.db", "configuration": {"a": "text"}}
            reply = await broker.send("POST", "/v1/reservations", claim)
        assert (reply.status, "schema" in reply.body["detail"].lower()) == (422, True), schema

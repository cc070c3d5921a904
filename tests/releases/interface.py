"""Everything that others' programs may rely on, as one document without its prose."""

import json
from enum import EnumType
from typing import Literal, get_args, get_origin

import typer
import yaml

from broker import cli
from broker.base.errors import BrokerError
from broker.cli import command_registry, exit_codes
from broker.config.settings import Settings
from broker.operator.registry import KINDS
from tests.support.pages import ROOT
from tests.support.scraping import scrape

_CHART = ROOT / "deploy/chart"
_PROSE = {"description", "summary", "title", "example", "examples", "tags", "message", "messageExpression"}
_NAMED = {"properties", "patternProperties", "schemas", "$defs", "definitions", "headers"}
_LITERAL = {"default", "enum", "const"}


async def describe(broker):
    await broker.buy_from(broker, "itself")  # so that the metrics of peers have a series
    await broker.discover()
    openapi, settings = _bare(await broker.get("/openapi.json")), _bare(Settings.model_json_schema())
    chart = _bare(json.loads((_CHART / "values.schema.json").read_text()))
    document = {
        "routes": {
            f"{method.upper()} {path}": operation
            for path, operations in openapi["paths"].items()
            for method, operation in operations.items()
        },
        "schemas": openapi["components"]["schemas"] | settings.get("$defs", {}) | chart.pop("definitions"),
        "crds": {kind.crd_name: _bare(kind.definition()["spec"]) for kind in KINDS},
        "commands": dict(_commands("broker", typer.main.get_command(cli.app))),
        "settings": {f"BROKER_{name.upper()}": schema for name, schema in settings["properties"].items()},
        "chart": {"values": _with_defaults(chart, yaml.safe_load((_CHART / "values.yaml").read_text()))},
        "metrics": {
            family.name: [family.type, *sorted(family.samples[0].labels)]
            for family in (await scrape(broker)).families
        },
        "error codes": {error.code: error.status for error in (BrokerError, *BrokerError.__subclasses__())},
        "exit codes": {code.name: code.value for code in exit_codes.Code},
    }
    return json.loads(json.dumps(document))


def as_text(document):
    """JSON with a line for each entry, which keeps it short and its differences readable."""

    def section(entries):
        lines = (
            f"{json.dumps(name)}:{json.dumps(entry, separators=',:')}" for name, entry in entries.items()
        )
        return "{\n" + ",\n".join(lines) + "\n}"

    return "{" + ",\n".join(f'"{name}":{section(entries)}' for name, entries in document.items()) + "}\n"


def _bare(node, *, of_names=False):
    """A field may itself be named `description`, so only keywords are dropped."""
    if isinstance(node, list):
        return [_bare(item) for item in node]
    if not isinstance(node, dict):
        return node
    if of_names:
        return {name: _bare(value) for name, value in node.items()}
    return {
        key: value if key in _LITERAL else _bare(value, of_names=key in _NAMED)
        for key, value in node.items()
        if key not in _PROSE
    }


def _with_defaults(schema, values):
    """Helm supplies what is in values.yaml, so a user need give none of that."""
    if "properties" not in schema:
        return schema | {"default": values}
    fields = {name: _with_defaults(field, values.get(name)) for name, field in schema["properties"].items()}
    return schema | {"properties": fields, "required": sorted(set(schema.get("required", ())) - set(values))}


def _commands(name, command):
    """Each command, with its flags and arguments as the schema of an object."""
    schema, position = {"type": "object", "properties": {}, "required": []}, 0
    for parameter in command.params:
        spellings = [*parameter.opts, *parameter.secondary_opts]
        if parameter.param_type_name == "argument":
            spellings = [f"argument {(position := position + 1)}"]
        schema["properties"] |= dict.fromkeys(spellings, _value(parameter))
        schema["required"] += spellings[:1] * parameter.required
    yield name, schema
    is_root = isinstance(command, command_registry.Menu)
    for word in command_registry.ENTRIES if is_root else getattr(command, "commands", ()):
        inner = command.resolve_command(None, [word])[1] if is_root else command.commands[word]
        yield from _commands(f"{name} {word}", inner)


def _value(parameter):
    kind = parameter.type_descriptor.annotation
    choices = get_args(kind) if get_origin(kind) is Literal else kind if isinstance(kind, EnumType) else ()
    facts = {
        "type": "flag" if getattr(parameter, "is_flag", False) else "word",
        "default": None if parameter.default is None else str(parameter.default),
        "enum": [str(choice) for choice in choices] or None,
        "minimum": parameter.min,
        "maximum": parameter.max,
        "maxItems": None if parameter.multiple or parameter.nargs == -1 else 1,
    }
    return {keyword: value for keyword, value in facts.items() if value is not None}

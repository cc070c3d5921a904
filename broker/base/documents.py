"""Reads JSON and YAML as people and their tools save them, within stated limits."""

import codecs
import json
import math
import re
from collections.abc import Iterator
from typing import Any

import yaml

from broker.base.errors import InvalidRequest
from broker.base.names import printable, quoted

MAX_DEPTH = 32
MAX_ALIASED_VALUES = 100_000
"""How many values YAML aliases may add to a file once they are expanded. Long text counts as several."""
MAX_JSON_VALUES = 2_000_000
"""A size alone bounds too little: `{},` is 3 bytes to send, and 70 to hold."""
MAX_YAML_VALUES = 500_000

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_unstorable = re.compile("[\0\ud800-\udfff]").search
# In JSON, only an escape can spell such a character, and only these a number that is too large.
_may_be_unstorable = re.compile(r"\\u|[0-9]{19}|(?:^|[:,\[\s])-?[0-9.]+[eE]").search
_TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep"
_IN_PARTS = "Send it in smaller parts"
_CHARACTERS_A_VALUE = 100


def decode(data: bytes) -> str:
    """UTF-8 with or without a byte order mark, or UTF-16 as PowerShell redirects it."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    if encoding is None and b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        return data.decode(encoding or "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise InvalidRequest(f"line {line} is not {error.encoding.upper()} text: save it as UTF-8") from None


def read_json(data: bytes) -> Any:
    """Exactly one JSON value."""
    check_json_size(data)
    values = list(_json_values(text := decode(data)))
    if len(values) != 1:
        raise InvalidRequest(f"expected one JSON document, found {len(values)}")
    if _may_be_unstorable(text) or text.count("{") + text.count("[") > MAX_DEPTH:
        check(values[0])
    return values[0]


def check_json_size(data: bytes) -> None:
    """Count before anything is built. Each value follows one of these marks, which text has few of."""
    if len(data) > MAX_JSON_VALUES and sum(map(data.count, b",[{")) > MAX_JSON_VALUES:
        raise InvalidRequest(f"the document has more than {MAX_JSON_VALUES:,} values. {_IN_PARTS}")


def read_all(data: bytes, *, any_size: bool = False) -> list[Any]:
    """Every document of a JSON or YAML file. YAML's plain scalars stay text: `country: NO` is Norway.

    `any_size` is for a user's own file, read in their own process.
    """
    # Files joined with `cat` keep their byte order marks.
    text = re.sub("(?m)^\ufeff", "", decode(data))
    is_json = re.match(r'\s*(\[\s*)?\{\s*"', text) and not re.search(r"(?m)^---", text)
    if is_json and not any_size:
        check_json_size(data)
    most = math.inf if any_size else MAX_YAML_VALUES
    documents = list(_json_values(text) if is_json else _yaml_values(text, most))
    for document in documents:
        check(document)
    return [document for document in documents if document is not None]


def check(value: Any, path: str = "", depth: int = 0) -> None:
    """Refuse what could not be stored or written out again, and nesting that no real document has."""
    if depth > MAX_DEPTH:
        raise InvalidRequest.at(printable(path[:80]), _TOO_DEEP)
    if isinstance(value, str):
        if _unstorable(value):
            raise InvalidRequest.at(printable(path[:200]), "holds a NUL or a broken Unicode character")
    elif isinstance(value, int | float):
        if not (math.isfinite(value) if isinstance(value, float) else -(2**63) <= value < 2**64):
            raise InvalidRequest.at(printable(path[:200]), "is too large a number")
    elif isinstance(value, dict):
        for key, item in value.items():
            inner = (f"{path}.{key}" if path else str(key))[:200]  # it is copied for each value below
            check(key, inner)
            check(item, inner, depth + 1)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            check(item, f"{path}[{index}]", depth + 1)


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise InvalidRequest.at(printable(key[:80]), "is given twice")
        found[key] = value
    return found


# NaN and Infinity stay text, so that the field they stand in refuses them by name.
_decoder = json.JSONDecoder(object_pairs_hook=_unique, parse_constant=str)
_next_value = re.compile(r"\S").search


def _json_values(text: str) -> Iterator[Any]:
    position = 0
    while start := _next_value(text, position):
        try:
            value, position = _decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            where = f"line {error.lineno}, column {error.colno}"
            raise InvalidRequest(f"not valid JSON at {where}: {error.msg}") from None
        except RecursionError:
            raise InvalidRequest(f"the document is {_TOO_DEEP}") from None
        except ValueError:
            raise InvalidRequest("a number in the document has too many digits") from None
        yield value


def _yaml_values(text: str, most: float) -> Iterator[Any]:
    try:
        _check_yaml_size(text, most)
        for node in yaml.compose_all(text, _LOADER):
            yield _plain(node)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        where = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        raise InvalidRequest(f"not valid YAML{where}: {error.problem}") from None
    except yaml.YAMLError as error:
        raise InvalidRequest(f"not valid YAML: {printable(str(error).splitlines()[0])}") from None


_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def _check_yaml_size(text: str, most: float) -> None:
    """Measure from the event stream, before anything is built or expanded."""
    anchored: dict[str | None, int] = {}
    open_collections: list[tuple[str | None, int]] = []
    values = aliased = 0
    for event in yaml.parse(text, _LOADER):
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchored:
                raise InvalidRequest(f"the alias {quoted(event.anchor)} names no finished value")
            values += anchored[event.anchor]
            aliased += anchored[event.anchor]
        elif isinstance(event, yaml.ScalarEvent):
            anchored[event.anchor] = 1 + len(event.value) // _CHARACTERS_A_VALUE
            values += anchored[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            anchored.pop(event.anchor, None)
            open_collections.append((event.anchor, values))
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_collections.pop()
            anchored[anchor] = values - before
        if len(open_collections) > MAX_DEPTH:
            raise InvalidRequest(f"the document is {_TOO_DEEP}")
        if aliased > MAX_ALIASED_VALUES:
            raise InvalidRequest(f"YAML aliases expand to more than {MAX_ALIASED_VALUES:,} values")
        if values > most:
            raise InvalidRequest(f"the document has more than {most:,} keys and values. {_IN_PARTS}")


def _plain(node: yaml.Node) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item) for item in node.value]
    if not isinstance(node, yaml.MappingNode):
        return None if node.tag.endswith(":null") else node.value
    inherited: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, item in node.value:
        line, value = key.start_mark.line + 1, _plain(item)
        if not isinstance(key, yaml.ScalarNode):
            raise InvalidRequest(f"line {line}: a key must be text")
        if key.tag.endswith(":merge"):
            for source in value if isinstance(value, list) else [value]:
                if not isinstance(source, dict):
                    raise InvalidRequest(f"line {line}: only a mapping can be merged")
                inherited = source | inherited
        elif key.value in own:
            raise InvalidRequest(f"line {line}: {quoted(key.value)} is given twice. Is a '---' missing?")
        else:
            own[key.value] = value
    return inherited | own

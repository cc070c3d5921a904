"""Whether a change to a JSON Schema can break a program that sends such values, or one that reads them.

It errs towards reporting: a pattern or a rule that differs counts as narrower, since that cannot be decided.
"""

_FLOORS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_CEILINGS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_NESTED = ("items", "additionalProperties", "propertyNames")
_RULES = "x-kubernetes-validations"
_KEEPS_UNKNOWN = "x-kubernetes-preserve-unknown-fields"
_UNDERSTOOD = {*_FLOORS, *_CEILINGS, *_NESTED, _RULES, _KEEPS_UNKNOWN, "x-kubernetes-int-or-string"}
_UNDERSTOOD |= {"type", "enum", "default", "properties", "required", "deprecated"}


class Comparison:
    def __init__(self, old_schemas, new_schemas, *, is_input):
        """The two mappings resolve references, by their last step."""
        self._old, self._new, self._is_input = old_schemas, new_schemas, is_input
        self._open = set()

    def breaks(self, old, new, where):
        pair = (id(old), id(new))
        if pair in self._open:  # a schema that contains itself
            return []
        self._open.add(pair)
        olds, news = _alternatives(old, self._old), _alternatives(new, self._new)
        # Whatever could be sent must still be taken, and whatever comes now must have been possible before.
        found = [
            fault
            for one in (olds if self._is_input else news)
            for fault in self._closest(one, news if self._is_input else olds, where)
        ]
        self._open.remove(pair)
        return list(dict.fromkeys(found))

    def _closest(self, one, others, where):
        kind = one.get("type", "anything")
        outcomes = [
            list(self._alike(*((one, other) if self._is_input else (other, one)), where))
            for other in others
            if other.get("type", kind) == kind or (kind, other["type"]) == ("integer", "number")
        ]
        unmatched = f"{where}: no longer takes {kind}" if self._is_input else f"{where}: may now be {kind}"
        return min(outcomes, key=len, default=[unmatched])

    def _alike(self, old, new, where):
        if old.get("default") != new.get("default"):
            yield f"{where}: the default was {old.get('default')!r} and is {new.get('default')!r}"
        if "enum" in new:
            yield from (f"{where}: lost the value {v!r}" for v in old.get("enum", ()) if v not in new["enum"])
        for name, field in old.get("properties", {}).items():
            if name in new.get("properties", {}):
                yield from self.breaks(field, new["properties"][name], f"{where}.{name}")
            else:
                yield f"{where}.{name}: was removed"
        for keyword in _NESTED:
            before, after = old.get(keyword, True), new.get(keyword, True)
            if isinstance(after if self._is_input else before, dict) and False not in (before, after):
                yield from self.breaks(before, after, f"{where}[]")
        if old.get(_KEEPS_UNKNOWN) and not new.get(_KEEPS_UNKNOWN):
            yield f"{where}: now drops unknown fields"
        yield from (_narrowed if self._is_input else _loosened)(old, new, where)


def _narrowed(old, new, where):
    for name in new.get("required", ()):
        if name not in old.get("required", ()):
            yield f"{where}.{name}: is now required"
    if "enum" in new and "enum" not in old:
        yield f"{where}: now takes only {new['enum']}"
    for rule in new.get(_RULES, ()):
        if rule not in old.get(_RULES, ()):
            yield f"{where}: has the new rule {rule['rule']}"
    for keyword, value in new.items():
        before = old.get(keyword)
        if keyword in _FLOORS or keyword in _CEILINGS:
            is_narrower = before is None or (value > before if keyword in _FLOORS else value < before)
        elif keyword in _NESTED:
            is_narrower = value is False and before is not False
        else:
            is_narrower = keyword not in _UNDERSTOOD and value != before
        if is_narrower:
            yield f"{where}: {keyword} was {before} and is {value}"


def _loosened(old, new, where):
    for name in old.get("required", ()):
        if name in new.get("properties", {}) and name not in new.get("required", ()):
            yield f"{where}.{name}: may now be missing"
    if "format" in old and old["format"] != new.get("format"):
        yield f"{where}: format was {old['format']} and is {new.get('format')}"


def _alternatives(schema, named):
    """The schema as a list of plain ones, each with at most one type and with no reference or union."""
    rest = {} if schema is True else dict(schema)
    if reference := rest.pop("$ref", None):
        return _alternatives(named[reference.rpartition("/")[2]] | rest, named)
    if branches := rest.pop("anyOf", None) or rest.pop("oneOf", None):
        return [plain for branch in branches for plain in _alternatives(rest | branch, named)]
    if isinstance(rest.get("type"), list):
        return [plain for kind in rest["type"] for plain in _alternatives(rest | {"type": kind}, named)]
    if "const" in rest:
        rest["enum"] = [rest.pop("const")]
    return [rest, {"type": "null"}] if rest.pop("nullable", False) else [rest]

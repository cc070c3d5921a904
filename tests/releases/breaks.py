"""What would break a program that was written for an earlier `interface`. Additions break nothing."""

from tests.releases.schema_changes import Comparison


def between(old, new):
    sent, read = (Comparison(old["schemas"], new["schemas"], is_input=flag).breaks for flag in (True, False))
    rules = {
        "routes": lambda before, after, where: _route(before, after, where, sent, read),
        "crds": lambda before, after, where: _crd(before, after, where, sent, read),
        "commands": sent,
        "settings": sent,
        "chart": sent,
        "metrics": _same,
        "error codes": _same,
        "exit codes": _same,
    }
    return [fault for section, rule in rules.items() for fault in _each(old[section], new[section], "", rule)]


def _each(old, new, prefix, rule):
    for name, before in old.items():
        where = f"{prefix} {name}".strip()
        yield from rule(before, new[name], where) if name in new else [f"{where}: was removed"]


def _same(old, new, where):
    return [] if old == new else [f"{where}: was {old} and is {new}"]


def _route(old, new, where, sent, read):
    yield from _same(old["operationId"], new["operationId"], f"{where} operationId")
    if new["x-roles"]:  # with none, it is open to anyone
        lost = set(old["x-roles"] or ["anyone"]) - set(new["x-roles"])
        yield from (f"{where}: is closed to {role}" for role in sorted(lost))
    if new["x-max-body-bytes"] < old["x-max-body-bytes"]:
        yield f"{where}: takes a smaller body"
    yield from sent(_parameters(old), _parameters(new), f"{where} parameters")

    old_body, new_body = (route.get("requestBody", {}) for route in (old, new))
    if new_body.get("required") and not old_body.get("required"):
        yield f"{where}: now needs a body"
    yield from _each(_contents(old_body), _contents(new_body), f"{where} body", sent)

    def answer(before, after, where):
        return _each(_contents(before), _contents(after), where, read)

    yield from _each(old["responses"], new["responses"], where, answer)


def _parameters(route):
    named = {f"{one['in']}:{one['name']}": one for one in route.get("parameters", ())}
    return {
        "properties": {name: one["schema"] for name, one in named.items()},
        "required": [name for name, one in named.items() if one.get("required")],
    }


def _contents(message):
    return {media: content.get("schema", {}) for media, content in message.get("content", {}).items()}


def _crd(old, new, where, sent, read):
    def version(before, after, where):
        yield from (f"{where}: lost {part}" for part in sorted(_extras(before) - _extras(after)))
        parts = [one["schema"]["openAPIV3Schema"] for one in (before, after)]
        statuses = [part["properties"].get("status", {}) for part in parts]
        yield from read(*statuses, f"{where}.status")
        yield from sent(
            *(part | {"properties": part["properties"] | {"status": {}}} for part in parts), where
        )

    yield from _same(old["scope"], new["scope"], f"{where} scope")
    yield from (f"{where}: lost the {name}" for name in sorted(_names(old) - _names(new)))
    served = [{one["name"]: one for one in crd["versions"] if one["served"]} for crd in (old, new)]
    yield from _each(*served, where, version)


def _names(crd):
    return {
        f"{kind} {name}"
        for kind, names in crd["names"].items()
        for name in (names if isinstance(names, list) else [names])
    }


def _extras(version):
    return {
        *(f"the subresource {name}" for name in version.get("subresources", ())),
        *(f"the column {column['name']}" for column in version.get("additionalPrinterColumns", ())),
        *(f"the selectable field {field['jsonPath']}" for field in version.get("selectableFields", ())),
    }

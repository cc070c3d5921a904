"""Reads a form. Its fields are named as in the REST body, so the same models check it and name its faults."""

from collections.abc import Iterable, Mapping
from typing import Any

from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException
from starlette.requests import Request
from starlette.types import Message

from broker.base import documents
from broker.base.errors import InvalidRequest, TooLarge
from broker.base.names import quoted

Upload = tuple[str, bytes]


async def read(request: Request, limit: int) -> tuple[dict[str, str], list[Upload]]:
    size = 0

    async def receive() -> Message:
        nonlocal size
        message = await request.receive()
        size += len(message.get("body", b""))
        if size > limit:
            raise TooLarge(f"The form is larger than {limit:,} bytes. Send it in smaller parts.")
        return message

    fields, files = {}, []
    try:
        async with Request(request.scope, receive).form(max_part_size=limit) as form:
            for name, value in form.multi_items():
                if isinstance(value, str):
                    fields[name] = value.replace("\r\n", "\n")
                elif value.filename:
                    files.append((value.filename, await value.read()))
    except (HTTPException, MultiPartException, ValueError):
        raise InvalidRequest("The form could not be read. Go back, and send it again.") from None
    documents.check(fields)
    return fields, files


def document(values: Mapping[str, str], names: Iterable[str]) -> dict[str, Any]:
    """The named fields that are filled in, with `price.amount` nested as `{"price": {"amount": ...}}`."""
    nested: dict[str, Any] = {}
    for name in names:
        if text := values.get(name, "").strip():
            outer, _, inner = name.rpartition(".")
            (nested.setdefault(outer, {}) if outer else nested)[inner] = text
    return nested


def pairs(field: str, items: Iterable[str]) -> dict[str, str]:
    """Labels, each written as `key=value`."""
    found = {}
    for item in filter(str.strip, items):
        key, equals, value = item.partition("=")
        if not equals:
            raise InvalidRequest.at(field, f"write {quoted(item.strip())} as key=value")
        found[key.strip()] = value.strip()
    return found

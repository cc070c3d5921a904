"""What commands share in calling the broker. Importing this loads no HTTP client."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from broker.base.errors import NotFound, Overloaded
from broker.base.names import quoted
from broker.cli.exit_codes import Code, CommandError, OutcomeUnknown, Unreachable
from broker.cli.output import terminal
from broker.cli.output.tables import Document

if TYPE_CHECKING:
    from broker.cli.client.http import Client

POLL_SECONDS = 0.3


def connect() -> "Client":
    from broker.cli.client.http import Client

    return Client.configured()


def object_path(collection: str, name: str) -> str:
    """The path of one object. No name can make it the path of another."""
    if "/" in name or not name.strip(".") or not name.isprintable():
        raise NotFound(f"{quoted(name)} is not the name of any of the {collection}.")
    return f"/v1/{collection}/{quote(name, safe='')}"


def omit_unset(**fields: Any) -> Document:
    """A body of the options that were given, so that the defaults stay the broker's."""
    return {name: value for name, value in fields.items() if value not in (None, {}, [])}


def broker_currency(client: "Client") -> str:
    return str(client.get("/v1/rates")["currency"])


def post_idempotent(client: "Client", path: str, body: Document, key: str | None) -> Document:
    """For a request that would have a second effect if it were made again under another key."""
    from broker.cli.client.http import new_key

    key = new_key() if key is None else key
    advice = f"To find out, repeat the command with --idempotency-key {key}"
    try:
        answer: Document = client.call("POST", path, body, key=key)
    except OutcomeUnknown as error:
        raise OutcomeUnknown(f"{error} {advice}") from None
    except KeyboardInterrupt:
        raise CommandError(
            f"Interrupted, so this may or may not be done. {advice}", Code.INTERRUPTED
        ) from None
    return answer


def poll(
    client: "Client", path: str, seen: Document, doing: Callable[[Document], str | None], seconds: int | None
) -> Document:
    """Watch an object for as long as `doing` says what it waits for, and return it as last seen.

    It outlasts a restart of the broker. Giving up stops nothing: the broker carries on.
    """
    if not doing(seen) or seconds == 0:
        return seen
    started = time.monotonic()
    try:
        with terminal.progress() as show:
            trouble = None
            while (text := doing(seen)) and (seconds is None or time.monotonic() - started < seconds):
                show(trouble or text)
                time.sleep(POLL_SECONDS)
                try:
                    seen, trouble = client.get(path), None
                except (Unreachable, Overloaded):
                    trouble = f"Waiting for {client.url} to answer again"
    except KeyboardInterrupt:
        where = f"broker {path.split('/')[2]} show {seen['id']}"
        raise CommandError(f"Stopped waiting. The broker carries on: {where}", Code.INTERRUPTED) from None
    return seen

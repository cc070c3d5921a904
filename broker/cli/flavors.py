"""`broker flavors`."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from broker.errors import InvalidRequest
from broker.names import printable

app = typer.Typer(help="What this broker offers.", no_args_is_help=True)

MAX_FILE_BYTES = 256 * 2**20


@app.command("import")
def import_files(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="JSON or YAML. - is standard input.")],
    price: Annotated[
        str | None, typer.Option(help="For each that has none, such as '3.20 EUR/hour'.")
    ] = None,
    share: Annotated[str, typer.Option(help="The percentage of each Node to offer.")] = "100",
    country: Annotated[str | None, typer.Option(help="For each that has no location.")] = None,
    city: Annotated[str | None, typer.Option(help="For each that has no location.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what the files hold, and change nothing.")
    ] = False,
) -> None:
    """Offer Flavor manifests and `kubectl get nodes -o json|yaml` output. All are imported, or none."""
    from broker import schema
    from broker.cli.client import Client
    from broker.flavors import files as reader
    from broker.flavors.nodes import NodeTerms

    location = {"country": country, "city": city} if country or city else None
    terms = schema.parse(NodeTerms, {"price": price, "share": share, "location": location})
    found = reader.read(map(_read, files), terms)
    for warning in found.warnings:
        print(f"warning: {printable(warning)}", file=sys.stderr)
    changes = dict.fromkeys(found.offers, "read")
    if not dry_run:
        body = {"flavors": {name: offer.as_json() for name, offer in found.offers.items()}}
        changes = Client.configured().call("PUT", "/v1/flavors", body)["flavors"]
    for name, offer in found.offers.items():
        print(
            printable(
                f"{name} {changes[name]}: {offer.architecture}, {offer.capacity}, {offer.price or 'no price'}"
            )
        )
    print(", ".join(f"{count} {change}" for change, count in Counter(changes.values()).items()))


def _read(file: str) -> tuple[str, bytes]:
    name = "standard input" if file == "-" else file
    try:
        with sys.stdin.buffer if file == "-" else Path(file).open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InvalidRequest(f"{name}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise InvalidRequest(f"{name}: is larger than {MAX_FILE_BYTES // 2**20} MiB")
    return name, data

"""`broker flavors`."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from broker.base.errors import InvalidRequest, NotFound
from broker.cli import command_registry, completion, options
from broker.cli.api_calls import connect, object_path, omit_unset
from broker.cli.options import (
    DEFAULT_LIMIT,
    Limit,
    Output,
    Resources,
    Yes,
    expand_option_groups,
    option,
    should_confirm,
)
from broker.cli.output import formatting, offers, terminal
from broker.cli.output.formats import Format
from broker.cli.output.tables import Cell, Column, Document

if TYPE_CHECKING:
    from broker.domain.offers import Offer

app = command_registry.resource_group("Manage this broker's offers.")

MAX_FILE_BYTES = 256 * 2**20

Name = Annotated[str, typer.Argument(metavar="FLAVOR", autocompletion=completion.of("flavors"))]


def _status_note(flavor: Document) -> Cell:
    if "overhang" in flavor:
        return "overcommitted", "error"
    if "paused" in flavor:
        return "node unschedulable", "warning"
    return None if flavor["forSale"] else ("not for sale", "warning")


_COLUMNS = [
    Column("FLAVOR", lambda flavor: flavor["name"]),
    *offers.SLICE_COLUMNS,
    offers.INSTANCES,
    Column("PRICE", formatting.price, drop_priority=1),
    offers.LOCATION,
    Column("NOTE", _status_note),
]


@app.command("list")
def list_flavors(limit: Limit = DEFAULT_LIMIT, output: Output = Format.TABLE) -> None:
    """List flavors, with their free capacity."""
    empty = "No flavors. Try: kubectl get nodes -o json | broker flavors import -"
    output.listing(connect().page("/v1/flavors", limit), _COLUMNS, empty)


@app.command()
def show(name: Name, output: Output = Format.TABLE) -> None:
    """Show a flavor, and how much of it is held and sold."""
    flavor = connect().get(object_path("flavors", name))
    output.details(
        flavor,
        [
            ("Flavor", flavor["name"]),
            ("State", _status_note(flavor) or ("for sale", "success")),
            *offers.fields(flavor),
            ("Hidden from peers", ", ".join(flavor.get("privateLabels", ()))),
            ("Held", formatting.amounts(flavor["held"]) or "nothing"),
            ("Sold", formatting.amounts(flavor["sold"]) or "nothing"),
            ("Short by", formatting.amounts(flavor.get("overhang"))),
            ("Node", flavor.get("node")),
            ("Source", flavor["source"]),
            ("Updated", formatting.timestamp(flavor["updatedAt"])),
        ],
    )


@app.command("set")
@expand_option_groups
def set_flavor(
    name: Name,
    capacity: Resources,
    arch: Annotated[
        str | None, option("ARCH", "The CPU architecture, such as amd64.", "--arch", "--architecture")
    ] = None,
    gpu_model: Annotated[str | None, option("MODEL", "The GPU model, such as NVIDIA-L4.")] = None,
    price: Annotated[
        str | None, option("PRICE", "The whole flavor's price, such as '3.20 EUR/hour', or none.", "--price")
    ] = None,
    minimum: Annotated[list[str] | None, option("RESOURCE=QUANTITY", "The smallest slice.")] = None,
    step: Annotated[list[str] | None, option("RESOURCE=QUANTITY", "Slices are multiples of this.")] = None,
    country: Annotated[str | None, option("CODE", "The country, such as IT.")] = None,
    city: Annotated[str | None, option("NAME", "The city, such as Turin.")] = None,
    label: Annotated[
        list[str] | None, option("KEY=VALUE", "Set a label. KEY- removes one.", "--label", "-l")
    ] = None,
    for_sale: Annotated[
        bool | None, typer.Option("--for-sale/--not-for-sale", help="Accept or refuse new reservations.")
    ] = None,
    yes: Yes = False,
    output: Output = Format.TABLE,
) -> None:
    """Create a flavor, or change only the given fields of an existing one.

    A new one needs --arch, --cpu, --memory and --pods.

    \b
    broker flavors set pool --arch amd64 --cpu 64 --memory 256Gi --pods 110
    broker flavors set pool --price '3.20 EUR/hour' --step cpu=500m
    """
    from broker.base import schema
    from broker.domain.offers import Offer
    from broker.flavors.nodes import NodeOfferOptions

    dropped = {pair[:-1] for pair in label or () if pair.endswith("-") and "=" not in pair}
    parts = omit_unset(
        capacity=capacity.amounts(),
        minimum=options.parse_pairs("--minimum", minimum),
        step=options.parse_pairs("--step", step),
        location=omit_unset(country=country, city=city),
        labels=options.parse_pairs("--label", (pair for pair in label or () if pair[:-1] not in dropped)),
    )
    client, path = connect(), object_path("flavors", name)
    try:
        before = client.get(path)
    except NotFound:
        before = {}
        needed = {"arch": arch, "cpu": capacity.cpu, "memory": capacity.memory, "pods": capacity.pods}
        if missing := [f"--{option}" for option, value in needed.items() if value is None]:
            raise InvalidRequest(
                f"There is no flavor {name} yet, and a new one needs {', '.join(missing)}."
            ) from None
    writable = {field.alias for field in Offer.model_fields.values()}
    offer = {field: value for field, value in before.items() if field in writable}
    offer |= {field: offer.get(field, {}) | values for field, values in parts.items()}
    offer |= omit_unset(architecture=arch, gpuModel=gpu_model, forSale=for_sale)
    offer["labels"] = {key: value for key, value in offer.get("labels", {}).items() if key not in dropped}
    if price is not None:
        offer["price"] = (
            None if price == "none" else schema.parse(NodeOfferOptions, {"price": price}).as_json()["price"]
        )
    if before and should_confirm(yes):
        _confirm_shrinking([before], {name: schema.parse(Offer, offer)})
    flavor = client.call("PUT", path, offer)
    terms = f"{formatting.amounts(flavor['capacity'])}, {formatting.price(flavor) or 'no price'}"
    output.result(flavor, f"{'Updated' if before else 'Created'} {name}: {terms}.")
    if "overhang" in flavor:
        terminal.warn(f"It is overcommitted by {formatting.amounts(flavor['overhang'])}, so selling stops.")


def _confirm_shrinking(present: list[Document], wanted: "dict[str, Offer]") -> None:
    from broker.domain.amounts import Resources, amounts_of

    for flavor in present:
        if offer := wanted.get(flavor["name"]):
            held, sold = (amounts_of(Resources(**flavor[part])) for part in ("held", "sold"))
            if any(short := held.plus(sold).minus(offer.capacity)):
                consequence = "Selling stops, and its contracts are flagged."
                terminal.confirm(f"Shrink {flavor['name']} below what is in use, by {short}? {consequence}")


@app.command("import")
def import_files(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="JSON or YAML. - is standard input.")],
    price: Annotated[str | None, typer.Option(help="The default price, such as '3.20 EUR/hour'.")] = None,
    share: Annotated[str, typer.Option(help="The percentage of each Node to offer.")] = "100",
    country: Annotated[str | None, typer.Option(help="The country of offers that have no location.")] = None,
    city: Annotated[str | None, typer.Option(help="The city of offers that have no location.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what the files contain, and change nothing.")
    ] = False,
    yes: Yes = False,
) -> None:
    """Offer the Flavors and Nodes in files.

    It reads Flavor manifests and `kubectl get nodes -o json|yaml` output. All are imported, or none.
    """
    from broker.base import schema
    from broker.flavors import files as reader
    from broker.flavors.nodes import NodeOfferOptions

    location = {"country": country, "city": city} if country or city else None
    terms = schema.parse(NodeOfferOptions, {"price": price, "share": share, "location": location})
    found = reader.read((options.read_file(file, MAX_FILE_BYTES) for file in files), terms, any_size=True)
    for warning in found.warnings:
        terminal.warn(warning)
    changes = dict.fromkeys(found.offers, "read")
    if not dry_run:
        body = {"flavors": {name: offer.as_json() for name, offer in found.offers.items()}}
        client = connect()
        if should_confirm(yes) and "-" not in files:
            _confirm_shrinking(client.page("/v1/flavors")["items"], found.offers)
        changes = client.call("PUT", "/v1/flavors", body)["flavors"]
    for name, offer in found.offers.items():
        terminal.echo(
            f"{name} {changes[name]}: {offer.architecture}, {offer.capacity}, {offer.price or 'no price'}"
        )
    terminal.echo(", ".join(f"{count} {change}" for change, count in Counter(changes.values()).items()))


@app.command()
def withdraw(name: Name, yes: Yes = False, output: Output = Format.TABLE) -> None:
    """Stop selling a flavor. Its contracts stay active until they end."""
    client, path = connect(), object_path("flavors", name)
    if should_confirm(yes):
        sold = formatting.amounts(client.get(path)["sold"])
        consequence = (
            f"Its contracts for {sold} will stay active, and be flagged." if sold else "None of it is sold."
        )
        terminal.confirm(f"Withdraw {name}? {consequence}")
    output.result(client.call("DELETE", path), f"Withdrew {name}.")

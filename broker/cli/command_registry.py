"""Which commands there are, and how a word on the command line leads to one."""

from difflib import get_close_matches
from importlib import import_module
from typing import Any, NamedTuple

import typer
from typer.core import TyperCommand, TyperGroup


class Entry(NamedTuple):
    source: str
    """`module:name` in `commands/`, of a function or of a group of commands."""
    summary: str


SECTIONS = {
    "Buy": {
        "discover": Entry("discoveries:discover", "Ask all peers what they have, and rank it."),
        "reserve": Entry("reserve:reserve", "Hold a candidate, or a slice of one."),
        "purchase": Entry("reserve:purchase", "Turn a hold into a contract."),
        "renew": Entry("reserve:renew", "Extend a hold or a contract."),
        "release": Entry("reserve:release", "Give back a hold or a contract."),
        "solve": Entry("solvers:solve", "Find, purchase and take over capacity, unattended."),
        "kubeconfig": Entry("credentials:kubeconfig", "Get the kubeconfig of a purchase."),
        "credentials": Entry("credentials:credentials", "Get the endpoints and credentials of a service."),
    },
    "Look up": {
        "status": Entry("status:status", "Which broker this is, and who you are to it."),
        "console": Entry("console:console", "Get a link that opens the web console, signed in."),
        "candidates": Entry("candidates:app", "What can be had, as last advertised."),
        "discoveries": Entry("discoveries:app", "Earlier discoveries."),
        "reservations": Entry("reservations:app", "What is held and purchased."),
        "contracts": Entry("contracts:app", "What was bought and sold."),
        "solvers": Entry("solvers:app", "What solve has started."),
        "allocations": Entry("allocations:app", "Purchases that are handed over."),
        "events": Entry("events:events", "The audit trail, past or live."),
    },
    "Administer": {
        "flavors": Entry("flavors:app", "What this broker offers."),
        "peers": Entry("peers:app", "The brokers that this one trades with."),
        "tokens": Entry("tokens:app", "Who may call this broker, and their limits."),
        "namespaces": Entry("namespaces:app", "The limits of Kubernetes namespaces."),
        "handovers": Entry("allocations:handovers", "What buyers were given of this cluster."),
        "rates": Entry("rates:app", "Currency rates."),
    },
    "Run": {
        "serve": Entry("serve:serve", "Run the broker."),
        "operator": Entry("operator:operator", "Run the Kubernetes operator."),
        "crds": Entry("crds:app", "Print, install and check the CRDs."),
        "demo": Entry("demo:demo", "Try three brokers on this machine."),
        "db": Entry("db:app", "Migrate, audit and back up the database."),
    },
}
ENTRIES = {name: entry for section in SECTIONS.values() for name, entry in section.items()}
SERVER_COMMANDS = ("serve", "operator")


class Menu(TyperGroup):
    """Builds only the command that is named: building them all takes longer than `--help` may."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(ENTRIES)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        """Only its name and summary, which is all that completion needs."""
        return TyperCommand(cmd_name, short_help=ENTRIES[cmd_name].summary)

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, *rest = args
        if name in ENTRIES:
            return name, _build(name), rest
        if not ctx.resilient_parsing:
            guess = "".join(f" Did you mean {near!r}?" for near in get_close_matches(name, ENTRIES, 1))
            ctx.fail(f"No such command {name!r}.{guess}")
        return None, None, rest

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, ENTRIES))
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), entry.summary) for name, entry in section.items()])


class ResourceGroup(TyperGroup):
    """A group whose `list` may be left out: `broker peers -o json` is `broker peers list -o json`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        is_bare = not args and not ctx.resilient_parsing
        has_options = bool(args) and args[0].startswith("-") and args[0] not in ctx.help_option_names
        return super().parse_args(ctx, ["list", *args] if is_bare or has_options else args)

    def shell_complete(self, ctx: Any, incomplete: str) -> list[Any]:
        if not incomplete.startswith("-"):
            return super().shell_complete(ctx, incomplete)
        listing = self.commands["list"]
        return listing.shell_complete(
            listing.make_context("list", [], ctx, resilient_parsing=True), incomplete
        )


def resource_group(help: str) -> typer.Typer:
    return typer.Typer(
        cls=ResourceGroup, help=help, epilog="Without a command, it lists, and takes the options of list."
    )


def _build(name: str) -> Any:
    module, _, attribute = ENTRIES[name].source.partition(":")
    source = getattr(import_module(f"broker.cli.commands.{module}"), attribute)
    holder = typer.Typer(rich_markup_mode=None)
    if isinstance(source, typer.Typer):
        holder.add_typer(source, name=name)
    else:
        holder.command(name)(source)
    return typer.main.get_group(holder).commands[name]

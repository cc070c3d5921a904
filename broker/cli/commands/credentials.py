"""`broker kubeconfig` and `broker credentials`: the way into what was purchased."""

import os
import shlex
import stat
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from broker.cli import completion
from broker.cli.api_calls import connect, object_path, poll
from broker.cli.exit_codes import Code, CommandError, exit_code_for
from broker.cli.options import Output, duration, option
from broker.cli.output import formatting, terminal
from broker.cli.output.formats import Format
from broker.cli.output.tables import Document

if TYPE_CHECKING:
    from broker.cli.client.http import Client

TIMEOUT = 300
_COLLECTION_BY_ID_PREFIX = {"res": "reservations", "sol": "solvers", "alloc": "allocations"}

Id = Annotated[
    str,
    typer.Argument(
        metavar="ID",
        help="Of a reservation, a contract, a solver or an allocation.",
        autocompletion=completion.purchases,
    ),
]
Timeout = Annotated[int, duration("How long to wait for the handover. 5m by default.")]


def kubeconfig(
    id: Id,
    file: Annotated[str | None, option("FILE", "Where to write it. - is stdout.", "--file", "-f")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a file that holds something else.")] = False,
    timeout: Timeout = TIMEOUT,
) -> None:
    """Get the kubeconfig of a purchase, having it handed over first if need be.

    It goes to --file, or to standard output if that is redirected, or else to CONTRACT.kubeconfig. A file
    gets the mode 0600. The token in it is short-lived: run this again for a fresh one.
    """
    client = connect()
    allocation = _ensure_handover(client, id, timeout)
    content = client.text(f"{object_path('allocations', allocation['id'])}/kubeconfig")
    expires = formatting.relative_time(allocation.get("tokenExpiresAt")) or "with the contract"
    expiry = f"Its token expires {expires}."
    if file == "-" or (file is None and not sys.stdout.isatty()):
        _print_privately(content)
        terminal.note(expiry)
        return
    path = Path(file or f"{allocation['contract']}.kubeconfig").expanduser().resolve()
    _write_privately(path, content, force)
    terminal.echo(
        f"Wrote {path}, for the namespace {allocation['namespace']} at {allocation['server']}. {expiry}"
    )
    terminal.note(f"Next: export KUBECONFIG={shlex.quote(str(path))}")


def credentials(id: Id, timeout: Timeout = TIMEOUT, output: Output = Format.TABLE) -> None:
    """Show where a purchased service listens, and what signs in to it."""
    client = connect()
    allocation = _ensure_handover(client, id, timeout)
    found = client.get(f"{object_path('allocations', allocation['id'])}/credentials")
    if output == Format.ID:
        output.data(allocation)
    elif output.is_human_readable and not (found["endpoints"] or found["credentials"]):
        terminal.note(f"It has no endpoints and no credentials. For a slice, use: broker kubeconfig {id}")
    else:
        whole = (
            Format.WIDE if output.is_human_readable else output
        )  # a secret that is wrapped cannot be copied
        whole.details(found, [("Endpoints", found["endpoints"]), *found["credentials"].items()])


def _ensure_handover(client: "Client", id: str, seconds: int) -> Document:
    allocation = client.call("POST", "/v1/allocations", {"contract": _contract_id(client, id)})
    path = object_path("allocations", allocation["id"])
    if allocation["phase"] == "Failed":  # whoever asks again wants another try
        allocation = client.call("POST", f"{path}/retry")
    allocation = poll(
        client,
        path,
        allocation,
        lambda seen: seen["message"] if seen["phase"] == "Provisioning" else None,
        seconds,
    )
    why = allocation["message"].rstrip(".")
    match allocation["phase"]:
        case "Active":
            return allocation
        case "Provisioning":
            raise CommandError(
                f"Not handed over yet: {why}. Run this again to go on waiting.", Code.UNDECIDED
            )
        case "Failed":
            stands = f"The contract stands until: broker release {allocation['contract']}"
            raise CommandError(f"Not handed over: {why}. {stands}", exit_code_for(allocation.get("reason")))
    raise CommandError(f"The contract has ended: {why}.", Code.CONFLICT)


def _contract_id(client: "Client", id: str) -> str:
    if (collection := _COLLECTION_BY_ID_PREFIX.get(id.partition("-")[0])) is None:
        return id
    found = client.get(object_path(collection, id))
    if items := found.get("items"):
        raise CommandError(
            f"{id} is a bundle. Name one of its items: {', '.join(item['id'] for item in items)}"
        )
    if "contract" not in found:
        raise CommandError(f"{id} is {found['phase']}, and nothing is purchased.", Code.CONFLICT)
    return str(found["contract"])


def _print_privately(content: str) -> None:
    if sys.stdout.isatty():
        for line in content.split("\n"):
            terminal.echo(line)
        return
    # A shell's `>` makes a file that everyone may read.
    target = os.fstat(descriptor := sys.stdout.fileno())
    if stat.S_ISREG(target.st_mode) and target.st_uid == os.geteuid():
        os.fchmod(descriptor, 0o600)
    print(content, end="")


def _write_privately(path: Path, content: str, force: bool) -> None:
    """In one step, so that kubectl never reads half a file and nobody else can ever read any of it."""
    try:
        if path.exists() and not path.is_file():
            raise CommandError(f"{path} is not a file. Choose another --file.")
        if path.exists() and not force and not _may_replace(path.read_bytes(), content):
            raise CommandError(
                f"{path} holds something else. Choose another --file, or add --force.", Code.CONFLICT
            )
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".broker-") as private:
            draft = Path(private, "kubeconfig")
            draft.touch(0o600)
            draft.write_text(content, encoding="utf-8")
            draft.replace(path)
    except OSError as error:
        raise CommandError(f"Cannot write {path}: {error.strerror}.") from None


def _may_replace(old: bytes, new: str) -> bool:
    """An earlier copy of the same kubeconfig may be replaced, and somebody's ~/.kube/config may not."""
    import yaml

    try:
        before = yaml.safe_load(old)
    except (yaml.YAMLError, ValueError):
        return False
    return not old or (isinstance(before, dict) and before.get("contexts") == yaml.safe_load(new)["contexts"])

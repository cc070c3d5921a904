"""`broker reserve`, `purchase`, `renew` and `release`: the life of a reservation."""

from typing import TYPE_CHECKING, Annotated

import typer

from broker.cli import completion, options
from broker.cli.api_calls import at, connect, currency, given, post_once, wait
from broker.cli.commands import contracts
from broker.cli.commands.reservations import STANDING
from broker.cli.exit_codes import Code, Failure, of_problem
from broker.cli.options import (
    AutoRenew,
    Key,
    MaxCost,
    Output,
    Resources,
    Term,
    Yes,
    asks,
    duration,
    grouped,
    term,
    text,
)
from broker.cli.output import formatting, terminal
from broker.cli.output.formats import Format
from broker.cli.output.tables import Document
from broker.cli.service_options import Configuration

if TYPE_CHECKING:
    from broker.cli.client import Client

TIMEOUT = 120
Timeout = Annotated[int, duration("How long to wait for a seller that does not answer. 2m by default.")]
ContractStatus = Annotated[
    str, typer.Argument(metavar="RESERVATION", autocompletion=completion.of("reservations", *STANDING))
]


@grouped
def reserve(
    targets: Annotated[
        list[str],
        typer.Argument(
            metavar="TARGET...",
            help="A candidate or a discovery. Several candidates make a bundle.",
            autocompletion=completion.targets,
        ),
    ],
    resources: Resources,
    hold: Annotated[int | None, duration("How long the hold lasts. 5m by default.")] = None,
    purchase: Annotated[bool, typer.Option("--purchase", help="Purchase at once.")] = False,
    length: Term = None,
    auto_renew: AutoRenew = None,
    max_cost: MaxCost = None,
    *,
    configuration: Configuration,
    timeout: Timeout = TIMEOUT,
    key: Key = None,
    output: Output = Format.TABLE,
) -> None:
    """Hold a candidate, or the best one of a discovery that can still be had.

    Without amounts, it takes the discovery's slice, or else the whole candidate. A hold expires unless it is
    purchased.

    A bundle is all or none, and needs the broker's feature gate Bundles. Each of its items may have
    amounts of its own, as CANDIDATE:cpu=4,memory=8Gi.

    \b
    broker reserve milan.pool --cpu 4 --memory 8Gi
    broker reserve "$(broker discover --gpu 1 -o id)" --purchase --duration 12h
    """
    client = connect()
    body = _claim(client, targets, resources.amounts(), configuration.body()) | given(
        holdSeconds=hold,
        purchase=purchase or None,
        durationSeconds=length,
        autoRenew=auto_renew,
        maxCostPerHour=max_cost,
    )
    if (memory := str(resources.memory)).isdigit() and int(memory) < 2**20:
        terminal.warn(f"Memory with no unit is in bytes. Did you mean {memory}Gi?")
    money = currency(client)  # before the change, so that nothing can fail between it and its report
    _tell(_outcome(client, post_once(client, "/v1/reservations", body, key), timeout, output), money, output)


def purchase(
    id: Annotated[
        str, typer.Argument(metavar="RESERVATION", autocompletion=completion.of("reservations", "Held"))
    ],
    timeout: Timeout = TIMEOUT,
    output: Output = Format.TABLE,
) -> None:
    """Turn a hold into a contract. Repeating it is harmless."""
    client = connect()
    money = currency(client)
    answer = client.call("POST", f"{at('reservations', id)}/purchase")
    _tell(_outcome(client, answer, timeout, output), money, output)


def renew(
    id: ContractStatus,
    hold: Annotated[int | None, duration("For a hold: how long from now.")] = None,
    length: Annotated[int | None, term("For a contract: how much to add, or forever.")] = None,
    max_cost: Annotated[str | None, text("AMOUNT", "Agree to a risen price, up to this per hour.")] = None,
    timeout: Timeout = TIMEOUT,
    key: Key = None,
    output: Output = Format.TABLE,
) -> None:
    """Extend a hold or a contract.

    Without options, a hold starts over, and a contract gains one more of its terms.
    """
    if hold is not None and length is not None:
        raise typer.BadParameter("give --hold for a hold or --duration for a contract, and not both")
    client = connect()
    body, money = given(holdSeconds=hold, durationSeconds=length, maxCostPerHour=max_cost), currency(client)
    renewed = _outcome(
        client, post_once(client, f"{at('reservations', id)}/renew", body, key), timeout, output
    )
    output.done(renewed, f"Renewed {id} at {formatting.hourly(renewed, money)}. {_ending(renewed)}")


def release(id: ContractStatus, yes: Yes = False, output: Output = Format.TABLE) -> None:
    """Give back a hold, or end a contract. Repeating it is harmless.

    It takes a contract's id too. At a terminal, it asks before it ends a contract.
    """
    if id.startswith("con-"):
        contracts.end(id, yes, output)
        return
    client, path = connect(), at("reservations", id)
    if asks(yes) and (before := client.get(path))["phase"] == "Purchased":
        terminal.confirm(f"End the contract for {formatting.claim(before)}? What runs there will stop.")
    after = client.call("DELETE", path)
    if after["phase"] == "Released":
        output.done(after, f"Released {id}: {formatting.claim(after)}.")
    else:
        output.done(after, f"{id} had ended already: it is {after['phase']}.")
    if _is_awaiting(after):
        terminal.warn("The seller has not heard of it yet. The broker will keep trying to tell it.")


def _claim(client: "Client", targets: list[str], amounts: Document, configuration: Document) -> Document:
    items = []
    for target in targets:
        name, _, own = target.partition(":")
        resources = amounts | options.pairs("TARGET", own.split(",") if own else None)
        kind = "discovery" if name.startswith("dis-") and "." not in name else "candidate"  # those have a dot
        items.append(given(**{kind: name}, resources=resources))
    if len(items) == 1:
        return items[0] | given(configuration=configuration)
    if any("discovery" in item for item in items):
        raise typer.BadParameter("a bundle is made of candidates, and not of discoveries")
    for item in items:
        if configuration and client.get(at("candidates", item["candidate"]))["type"] == "Service":
            item["configuration"] = configuration
    if configuration and not any("configuration" in item for item in items):
        raise typer.BadParameter("--config and --set are for a service, and this bundle has none")
    return {"items": items}


def _outcome(client: "Client", answer: Document, seconds: int, output: Format) -> Document:
    """Wait out a seller whose answer is not known yet, and fail as an answer in time would have."""
    if not _awaited(answer):
        return answer
    id = answer["id"]
    reservation = wait(client, at("reservations", id), answer, _awaited, seconds)
    if doing := _awaited(reservation):
        if not output.is_for_people:
            output.data(reservation)  # a script needs the id
        raise Failure(f"{doing} The broker carries on: broker reservations show {id}", Code.UNDECIDED)
    if "reason" in reservation:
        raise Failure(reservation["message"], of_problem(reservation["reason"]))
    if reservation["phase"] not in STANDING:
        raise Failure(f"{id} is {reservation['phase']}. Make a new reservation.", Code.CONFLICT)
    return reservation


def _awaited(reservation: Document) -> str | None:
    is_open = reservation["phase"] in STANDING and _is_awaiting(reservation)
    if not (is_open or reservation["phase"] == "Pending"):
        return None
    return f"{reservation.get('message', 'The seller has not answered yet').rstrip('.')}."


def _is_awaiting(reservation: Document) -> bool:
    return any("awaiting" in part for part in (reservation, *reservation.get("items", ())))


def _tell(reservation: Document, currency: str, output: Format) -> None:
    id, phase = reservation["id"], reservation["phase"]
    sentence = (
        f"{phase} {id}: {formatting.claim(reservation)}, at {formatting.hourly(reservation, currency)}."
    )
    if phase not in STANDING:  # the first result of a key that was used before
        raise Failure(f"{id} is {phase}. Make a new reservation.", Code.CONFLICT)
    then = f"broker purchase {id}" if phase == "Held" else None
    output.done(reservation, sentence, _ending(reservation), then=then)


def _ending(reservation: Document) -> str:
    end = formatting.when(reservation.get("expiresAt"))
    if reservation["phase"] == "Held":
        return f"The hold expires {end}."
    verb = "renews itself" if reservation["autoRenew"] else "ends"
    which = f"The contract {reservation['contract']}" if "contract" in reservation else "The bundle"
    return f"{which} {verb} {end}." if end else f"{which} has no end."

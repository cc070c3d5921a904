"""Options that several commands take."""

import dataclasses
import functools
import inspect
import sys
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from broker.base.errors import InvalidRequest
from broker.base.names import quoted
from broker.cli import durations
from broker.cli.api_calls import given
from broker.cli.output import terminal
from broker.cli.output.formats import Format
from broker.cli.output.tables import Document


def text(metavar: str, help: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, **settings)


def duration(help: str, *names: str) -> Any:
    return text("DURATION", help, *names, parser=durations.parse, show_default=False)


def term(help: str) -> Any:
    return text("DURATION", help, "--duration", parser=durations.parse_term)


Output = Annotated[
    Format, text("FORMAT", "table, wide, json, yaml or id.", "--output", "-o", show_default=False)
]
Limit = Annotated[int, text("N", "List at most this many. 0 lists all.", "--limit", "-n", min=0)]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
MaxCost = Annotated[str | None, text("AMOUNT", "The most to pay per hour, in the broker's currency.")]
Key = Annotated[
    str | None, text("KEY", "A repeat with the same key has no second effect.", "--idempotency-key")
]
Clear = Annotated[bool, typer.Option("--clear", help="Lift the limits that are not given.")]
Term = Annotated[int | None, term("Of the contract, or forever. 30d by default.")]
AutoRenew = Annotated[
    bool | None, typer.Option(help="Renew the contract before its end. On unless --duration is given.")
]
LIMIT = 50


@dataclasses.dataclass
class Resources:
    cpu: Annotated[str | None, text("QUANTITY", "Such as 4 or 500m.")] = None
    memory: Annotated[str | None, text("QUANTITY", "Such as 8Gi.")] = None
    pods: Annotated[str | None, text("N", "Pods.")] = None
    storage: Annotated[str | None, text("QUANTITY", "Ephemeral storage, such as 100Gi.")] = None
    gpu: Annotated[str | None, text("N", "Whole GPUs.")] = None

    def amounts(self) -> Document:
        return given(**{field.name: getattr(self, field.name) for field in dataclasses.fields(Resources)})


@dataclasses.dataclass
class Limits(Resources):
    instances: Annotated[str | None, text("N", "Instances of services.")] = None
    holds: Annotated[str | None, text("N", "Holds that are not yet purchased.")] = None

    def body(self) -> Document:
        return self.amounts() | given(instances=self.instances, holds=self.holds)

    def over(self, before: Document, clear: bool) -> Document:
        if not (self.body() or clear):
            raise typer.BadParameter("give a limit, such as --cpu 16, or --clear")
        return ({} if clear else before) | self.body()


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Spread each parameter that is a dataclass into an option for each field. Typer has no such groups."""
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: p.annotation for name, p in parameters.items() if dataclasses.is_dataclass(p.annotation)
    }
    spread = [
        part.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, p in parameters.items()
        for part in (inspect.signature(p.annotation).parameters.values() if name in groups else [p])
    ]

    @functools.wraps(command)
    def gathered(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(
                **{field.name: values.pop(field.name) for field in dataclasses.fields(group)}
            )
        command(**values)

    vars(gathered)["__signature__"] = inspect.Signature(spread)
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in spread}
    return gathered


def pairs(option: str, texts: Iterable[str] | None) -> dict[str, str]:
    found = {}
    for pair in texts or ():
        key, equals, value = pair.partition("=")
        if not (key and equals):
            raise typer.BadParameter(f"write {quoted(pair)} as KEY=VALUE", param_hint=option)
        found[key] = value
    return found


def asks(yes: bool) -> bool:
    """Whether to ask before ending something. A script is never asked."""
    return not yes and terminal.can_ask()


def read(file: str, most: int = 2**20) -> tuple[str, bytes]:
    """A file's name and content. `-` is standard input."""
    name = "standard input" if file == "-" else file
    try:
        with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as stream:
            data = stream.read(most + 1)
    except OSError as error:
        raise InvalidRequest(f"{name}: {error.strerror}") from None
    if len(data) > most:
        raise InvalidRequest(f"{name}: is larger than {most // 2**20} MiB")
    return name, data

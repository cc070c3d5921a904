"""How a command ends when it fails: one line that says why, and a code that a script can act on."""

import re
from enum import IntEnum

import typer

from broker.base.errors import BrokerError, SetupError
from broker.cli.output import terminal


class Code(IntEnum):
    DONE = 0
    FAILED = 1
    USAGE = 2
    NO_CAPACITY = 3
    NOT_FOUND = 4
    NOT_ALLOWED = 5
    CONFLICT = 6
    UNREACHABLE = 7
    UNDECIDED = 8
    INTERRUPTED = 130


class CommandError(Exception):
    """A command did not get what it was for, though the broker refused nothing."""

    def __init__(self, message: str, code: Code = Code.FAILED) -> None:
        super().__init__(message)
        self.code = code


class Unreachable(SetupError):
    """No broker answered, and nothing was changed."""


class OutcomeUnknown(SetupError):
    """A change was sent and no answer came, so it may have been made."""


_BY_PROBLEM = {
    "candidate-unavailable": Code.NO_CAPACITY,
    "limit-exceeded": Code.NO_CAPACITY,
    "not-found": Code.NOT_FOUND,
    "unauthenticated": Code.NOT_ALLOWED,
    "forbidden": Code.NOT_ALLOWED,
    "conflict": Code.CONFLICT,
    "hold-expired": Code.CONFLICT,
    "price-changed": Code.CONFLICT,
    "not-supported": Code.CONFLICT,
    "peer-unreachable": Code.UNREACHABLE,
    "overloaded": Code.UNREACHABLE,
}

# The API names its fields, and a user typed options.
_OPTIONS = {
    "allowHttp": "--allow-http",
    "caCert": "--ca-cert",
    "durationSeconds": "--duration",
    "gpuModel": "--gpu-model",
    "holdSeconds": "--hold",
    "Idempotency-Key": "--idempotency-key",
    "maxCandidates": "--limit",
    "maxCostPerHour": "--max-cost",
    "nodeId": "--node-id",
    "timeoutSeconds": "--timeout",
    "waitSeconds": "--wait-for-capacity",
}
_FIELD = re.compile(rf"(?<![\w'.-])(?:selector\.)?({'|'.join(_OPTIONS)})\b")
_RESOURCE = re.compile(
    r"(^|; )(?:(?:selector|resources|limits|capacity)\.)?(cpu|memory|pods|storage|gpu|holds): "
)
_SECONDS = re.compile(r"Seconds: must be [a-z ]+[0-9]+")


def exit_code_for(code: str | None) -> Code:
    return _BY_PROBLEM.get(code or "", Code.FAILED)


def in_options(text: str) -> str:
    text = _SECONDS.sub(r"\g<0> seconds", _RESOURCE.sub(r"\1--\2: ", text.removeprefix("body: ")))
    return _FIELD.sub(lambda field: _OPTIONS[field[1]], text)


def report(error: Exception) -> Code:
    match error:
        case typer.Abort():
            lines, code = ["Nothing was changed."], Code.FAILED
        case typer.TyperException():
            return _report_usage(error)
        case CommandError():
            lines, code = [str(error)], error.code
        case BrokerError():  # an import has a line for each fault; the client lets no line break in
            lines, code = error.detail.split("\n"), exit_code_for(error.code)
        case Unreachable():
            lines, code = [str(error)], Code.UNREACHABLE
        case OutcomeUnknown():
            lines, code = [str(error)], Code.UNDECIDED
        case _:
            lines, code = str(error).split("\n"), Code.FAILED
    for line in lines:
        terminal.error(line)
    return code


def _report_usage(error: typer.TyperException) -> Code:
    message, ctx = error.format_message(), getattr(error, "ctx", None)
    if message.startswith("Usage:"):  # a group that was given no command answers with its help
        typer.echo(message, err=True)
    else:
        message = " ".join(message.replace("Value error, ", "").split())
        stop = "" if message.endswith((".", "?")) else "."
        terminal.error(f"{message}{stop} See: {ctx.command_path if ctx else 'broker'} --help")
    return Code.USAGE

"""Writes all human-readable text to the terminal.

Text may come from peers, so control characters are always escaped here.
Results go to standard output. Notes, warnings, errors, questions and progress go to standard error.
"""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

import typer

from broker.base.names import printable

Style = Literal["plain", "bold", "dim", "success", "warning", "error"]
Span = tuple[str, Style]

_COLOURS = {"success": "green", "warning": "yellow", "error": "red"}


def write(*spans: Span, to_stderr: bool = False) -> None:
    stream = sys.stderr if to_stderr else sys.stdout
    in_colour = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    parts = (_styled(printable(text), style) if in_colour else printable(text) for text, style in spans)
    print("".join(parts).rstrip(), file=stream)


def echo(text: str = "") -> None:
    write((text, "plain"))


def note(text: str) -> None:
    write((text, "dim"), to_stderr=True)


def warn(text: str) -> None:
    write(("warning: ", "warning"), (text, "plain"), to_stderr=True)


def error(text: str) -> None:
    write(("error: ", "error"), (text, "plain"), to_stderr=True)


def width() -> int | None:
    """Return the terminal's width, or None for a pipe or a file."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def confirm(question: str) -> None:
    typer.confirm(printable(question), abort=True, err=True)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Yield a function that shows a status: beside a spinner on a terminal, else as one line per change."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        last_text = None

        def log(text: str) -> None:
            nonlocal last_text
            if text != last_text:
                note(last_text := text)

        yield log
        return

    from rich.console import Console
    from rich.status import Status
    from rich.text import Text

    with Status("", console=Console(stderr=True)) as status:
        yield lambda text: status.update(Text(printable(text)))


def _styled(text: str, style: Style) -> str:
    if style == "plain" or not text:
        return text
    return typer.style(text, fg=_COLOURS.get(style), bold=style == "bold" or None, dim=style == "dim" or None)

"""Lays out lists as tables, and single objects as fields.

On a narrow terminal, whole columns are dropped, the least useful first, so that an id is never truncated.
Rich's tables are not used: they shorten every column instead, and take minutes for 100,000 rows.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from rich.cells import cell_len, set_cell_size

from broker.base.names import printable
from broker.cli.output import terminal
from broker.cli.output.terminal import Span, Style

Document = dict[str, Any]
Cell = str | Span | None

_GAP = 2
_MIN_WRAPPED_WIDTH = 24
_MAX_DROPPABLE_WIDTH = 40


@dataclass(frozen=True)
class Column:
    title: str
    cell: Callable[[Document], Cell]
    drop_priority: int = 0
    """If above 0, long cells are truncated, and a narrow terminal drops the column, the highest first."""
    wraps: bool = False
    """Whether the text wraps to fit. Only the last column may wrap."""


def table(columns: Sequence[Column], items: Iterable[Document], width: int | None) -> None:
    rows = [[_span(column.cell(item)) for column in columns] for item in items]
    # Empty columns are hidden on a terminal. A pipe keeps them, so that scripts can count fields.
    shown = [index for index in range(len(columns)) if not width or any(row[index][0] for row in rows)]
    rows.insert(0, [(column.title, "bold") for column in columns])
    natural = {index: max(cell_len(row[index][0]) for row in rows) for index in shown}
    sizes = _fit(columns, natural, width) if width else natural
    for row in rows:
        cells = [
            _truncate(row[index], natural[index] if columns[index].wraps else size)
            for index, size in sizes.items()
        ]
        _write_row(cells, list(sizes.values()))


def details(fields: Iterable[tuple[str, Cell | list[str]]], width: int | None) -> None:
    """Print one object, with a line for each value. Fields without a value are left out."""
    rows: list[list[Span]] = []
    for name, value in fields:
        cells: list[Cell] = [*value] if isinstance(value, list) else [value]
        spans = [span for span in map(_span, cells) if span[0]]
        rows += [[("" if index else name, "bold"), span] for index, span in enumerate(spans)]
    left, right = (max(cell_len(row[side][0]) for row in rows) for side in (0, 1))
    for row in rows:
        _write_row(row, [left, max(width - left - _GAP, _MIN_WRAPPED_WIDTH) if width else right])


def wrap(text: str, size: int) -> list[str]:
    text = printable(text)
    if cell_len(text) <= size:
        return [text]
    from rich.console import Console
    from rich.text import Text

    return [line.plain.rstrip() for line in Text(text).wrap(Console(), size)]


def _fit(columns: Sequence[Column], natural: dict[int, int], width: int) -> dict[int, int]:
    sizes = {}
    for index, size in natural.items():
        limit = (
            _MIN_WRAPPED_WIDTH
            if columns[index].wraps
            else _MAX_DROPPABLE_WIDTH
            if columns[index].drop_priority
            else size
        )
        sizes[index] = min(size, limit)

    def room() -> int:
        return width - sum(sizes.values()) - _GAP * (len(sizes) - 1)

    for index in sorted(sizes, key=lambda index: -columns[index].drop_priority):
        if room() < 0 and columns[index].drop_priority:
            del sizes[index]
    sizes[max(sizes)] += max(room(), 0)
    return sizes


def _write_row(cells: Sequence[Span], sizes: Sequence[int]) -> None:
    """Print a row, and wrap its last cell."""
    lead: list[Span] = []
    for (text, style), size in zip(cells[:-1], sizes, strict=False):
        lead += [(text, style), (" " * (size + _GAP - cell_len(text)), "plain")]
    text, style = cells[-1]
    for line in wrap(text, sizes[-1]):
        terminal.write(*lead, (line, style))
        lead = [(" " * sum(size + _GAP for size in sizes[:-1]), "plain")]


def _truncate(span: Span, size: int) -> Span:
    text, style = span
    return (text or "-") if cell_len(text) <= size else f"{set_cell_size(text, size - 1)}…", style


def _span(cell: Cell) -> Span:
    style: Style = cell[1] if isinstance(cell, tuple) else "plain"
    return printable(cell[0] if isinstance(cell, tuple) else cell or ""), style

import pytest
from rich.cells import cell_len

from broker.cli.output import tables
from broker.cli.output.tables import Column

COLUMNS = [
    Column("ID", lambda item: item["id"]),
    Column("CITY", lambda item: item["city"], drop_priority=2),
    Column("CPU", lambda item: item["cpu"], drop_priority=1),
    Column("GPU", lambda item: None),
    Column("NOTE", lambda item: item["note"], wraps=True),
]
ITEMS = [
    {"id": "res-0123456789abcdef", "city": "東京" * 30, "cpu": "4", "note": "word " * 20 + "東" * 30},
    {"id": "res-1", "city": "Oslo", "cpu": "16", "note": "short"},
]


@pytest.mark.parametrize(
    ("width", "titles"), [(120, "ID CITY CPU NOTE"), (60, "ID CPU NOTE"), (48, "ID NOTE")]
)
def test_a_narrow_terminal_drops_optional_columns_and_keeps_ids_and_notes_whole(capsys, width, titles):
    tables.table(COLUMNS, ITEMS, width)
    text = capsys.readouterr().out
    lines = text.splitlines()
    assert lines[0].split() == titles.split()
    assert max(map(cell_len, lines)) <= width
    assert lines[1].startswith("res-0123456789abcdef ")
    assert text.count("word") == 20
    assert cell_len(lines[1].partition("word")[0]) == lines[0].index("NOTE")


def test_a_pipe_gets_every_column_whole_and_one_line_for_each_item(capsys):
    tables.table(COLUMNS, ITEMS, None)
    _, first, second = capsys.readouterr().out.splitlines()
    assert ITEMS[0]["city"] in first
    assert second.split() == ["res-1", "Oslo", "16", "-", "short"]

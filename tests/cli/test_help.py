import pytest

from broker.cli import command_registry
from tests.cli import manual


@pytest.mark.parametrize("name", command_registry.ENTRIES)
async def test_every_command_has_help(run, name):
    assert (await run(None, name, "--help")).out.startswith(f"Usage: broker {name} ")


async def test_a_group_without_a_subcommand_prints_its_help_as_a_usage_error(run):
    assert (await run(None, "db", expect=2)).err == (await run(None, "db", "--help")).out


def test_the_manual_mentions_every_command():
    page = manual.PAGE.read_text()
    assert [name for name in command_registry.ENTRIES if f"`{name}" not in page] == []


def test_the_manuals_table_of_exit_codes_is_current():
    page = manual.PAGE.read_text()
    assert page == manual.with_generated_table(page), "Run: python -m tests.cli.manual"

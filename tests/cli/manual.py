"""Generates the manual's table of exit codes. `python -m tests.cli.manual` rewrites it in place."""

from pathlib import Path

from broker.cli.exit_codes import MEANINGS, ExitCode

PAGE = Path(__file__).parents[2] / "docs/getting-started/cli.md"
_HEADER = "| Code | Meaning |\n|---|---|\n"


def with_generated_table(page):
    before, header, rest = page.partition(_HEADER)
    assert header, f"{PAGE} has no table of exit codes"
    _, _, after = rest.partition("\n\n")
    rows = "".join(f"| {code.value} | {MEANINGS[code]} |\n" for code in ExitCode)
    return before + header + rows + (after and f"\n{after}")


if __name__ == "__main__":
    PAGE.write_text(with_generated_table(PAGE.read_text()))

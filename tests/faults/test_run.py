"""The shortest fault run. `make soak` runs a long one."""

import pytest

from tests.faults.history import History
from tests.faults.nemesis import KINDS
from tests.faults.run import Plan, run
from tests.faults.stats import Stats
from tests.support import tools


@pytest.fixture
def _postgres_installed():
    """The run starts its own server, which it crashes. Installing in a fixture allows a skip."""
    tools.install("postgresql")


@pytest.mark.usefixtures("_postgres_installed")
async def test_every_guarantee_holds_under_every_kind_of_fault(capsys):
    layout = {"milan": ("postgresql", 2), "oslo": ("sqlite", 1), "turin": ("sqlite", 1)}
    report = await run(Plan(8, operations=500, faults=len(KINDS), max_seconds=180, clients=20, layout=layout))
    print(report)
    assert not report.violations, str(report)
    assert "of 500 operations" in capsys.readouterr().out


def test_an_empty_run_reports_what_it_did_not_cover():
    missing = Stats(History(), {}).missing()
    assert {"purchase ok", "calls: unknown", "faults: kill", "messages: drop reply"} <= set(missing)

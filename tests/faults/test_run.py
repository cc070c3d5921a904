"""The fault run at its shortest. `make soak` is the same at length."""

import pytest

from tests.faults.history import History
from tests.faults.nemesis import KINDS
from tests.faults.run import Plan, run
from tests.faults.stats import Stats
from tests.support import tools


@pytest.fixture
def _postgres_installed():
    """The run starts a server of its own, to crash."""
    tools.install("postgresql")


@pytest.mark.usefixtures("_postgres_installed")
async def test_every_guarantee_holds_under_every_kind_of_fault():
    layout = {"milan": ("postgresql", 2), "oslo": ("sqlite", 1), "turin": ("sqlite", 1)}
    report = await run(Plan(8, operations=500, faults=len(KINDS), max_seconds=180, clients=20, layout=layout))
    print(report)
    assert not report.violations, str(report)


def test_a_run_in_which_nothing_happened_has_shown_nothing():
    missing = Stats(History(), {}).missing()
    assert {"purchase ok", "calls: unknown", "faults: kill", "messages: drop reply"} <= set(missing)

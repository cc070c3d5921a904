import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import tiers

TESTS = Path(__file__).parents[1]

SAMPLE = """
import pytest

@pytest.fixture
def plane(): ...

def test_plain(): ...

def test_with_a_plane(plane): ...

@pytest.mark.browser
def test_marked(plane): ...
"""


@pytest.fixture
def run(pytester, monkeypatch):
    """Run pytest with the plugin, in a project of its own."""
    monkeypatch.setenv("PYTHONPATH", str(TESTS.parent))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return lambda *arguments: pytester.runpytest_subprocess("-p", tiers.__name__, *arguments)


def test_a_mark_decides_before_a_fixture_and_a_fixture_before_the_path(pytester, run):
    pytester.makepyfile(**{"test_anywhere": SAMPLE, "faults/test_placed": SAMPLE})
    selected = {
        tier: [line for line in run("--collect-only", "-q", "-m", tier).outlines if "::" in line]
        for tier in tiers.TIERS
    }
    assert selected == {
        "quick": ["test_anywhere.py::test_plain"],
        "cluster": ["faults/test_placed.py::test_with_a_plane", "test_anywhere.py::test_with_a_plane"],
        "browser": ["faults/test_placed.py::test_marked", "test_anywhere.py::test_marked"],
        "faults": ["faults/test_placed.py::test_plain"],
        "packaging": [],
        "postgres": [],
    }


def test_a_test_cannot_be_in_two_tiers(pytester, run):
    pytester.makepyfile(f"{SAMPLE}\npytestmark = pytest.mark.faults")
    result = run()
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*test_marked is marked for several tiers: browser, faults"])


@pytest.mark.parametrize("tool", ["kubernetes", "firefox"])
def test_a_quick_test_cannot_get_a_cluster_or_a_browser_even_in_a_child_process(tool):
    script = f"from tests.support import tools; tools.install({tool!r})"
    child = subprocess.run([sys.executable, "-c", script], cwd=TESTS.parent, capture_output=True, text=True)
    assert f"A test in the quick tier cannot use {tool}" in child.stderr


@pytest.mark.parametrize("pattern", tiers.BY_PATH)
def test_no_rule_is_left_behind_by_a_renamed_file(pattern):
    assert list(TESTS.glob(pattern))

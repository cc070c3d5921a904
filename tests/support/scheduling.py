"""A pytest plugin that makes the most of few cores: which tests share a worker, and which start first."""

import os
import shutil
import tempfile

import pytest
from xdist.scheduler import LoadFileScheduling

SHARING_A_CLUSTER = ["tests/operator/", "tests/allocation/selling/"]
"""Each goes to one worker whole, or every worker would start a control plane for it."""
_WITH_ITS_OWN = "tests/operator/test_crds.py"

SLOWEST = [
    "operator/",
    "faults/",
    "deployment/",
    "solver/test_with_kubectl",
    "reservation/test_with_a_peer",
    "allocation/",
    "docs/",
    "console/",
    "processes/",
    "solver/",
    "limits/",
    "operations/",
    "api/",
    "releases/",
    "cli/",
    "candidates/",
    "ledger/",
]

_MEMORY = "/dev/shm"


class _Scheduling(LoadFileScheduling):
    def _split_scope(self, nodeid):
        file = super()._split_scope(nodeid)
        shared = (folder for folder in SHARING_A_CLUSTER if file.startswith(folder) and file != _WITH_ITS_OWN)
        return next(shared, file)


def pytest_xdist_make_scheduler(config, log):
    return _Scheduling(config, log)


def pytest_collection_modifyitems(items):
    """Workers take the files in this order, and a long one that starts last keeps all the others waiting."""

    def rank(item):
        return next(
            (n for n, start in enumerate(SLOWEST) if item.nodeid.startswith(f"tests/{start}")), len(SLOWEST)
        )

    items.sort(key=rank)


@pytest.hookimpl(tryfirst=True)
def pytest_configure():
    """Hundreds of databases are made and dropped, which costs less in memory, where there is room."""
    is_usable = os.access(_MEMORY, os.W_OK) and not os.statvfs(_MEMORY).f_flag & os.ST_NOEXEC
    if is_usable and "TMPDIR" not in os.environ and shutil.disk_usage(_MEMORY).free > 8 * 2**30:
        tempfile.tempdir = _MEMORY

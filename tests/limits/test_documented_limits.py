"""The limits in the manual match the constants in the code."""

import re

from broker.cli.commands import serve
from broker.operations import readiness
from broker.operator import manager
from tests.limits.limit_tables import PAGE, generate_page, size
from tests.limits.test_under_a_memory_cap import CAP


def test_the_generated_tables_are_current():
    assert PAGE.read_text() == generate_page(), "Run: python -m tests.limits.limit_tables"


def test_the_numbers_in_the_prose_are_current():
    text = re.sub(r"\s+", " ", PAGE.read_text())
    for phrase in (
        f"capped at {size(CAP)}",
        f"{size(readiness.MIN_FREE_BYTES)} of free space",
        f"requests in flight {serve.SHUTDOWN_SECONDS} s",
        f"running steps {manager.SHUTDOWN_SECONDS} s",
    ):
        assert phrase in text

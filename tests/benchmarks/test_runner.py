import pytest

from benchmarks import runner
from benchmarks.bench import Target


def meeting(name):
    async def measure(bench):
        bench.targets.append(Target(name, [2.0], at_least=1))

    return measure


async def broken(_):
    raise TimeoutError("no answer")


@pytest.mark.usefixtures("postgres")  # for a skip where PostgreSQL cannot be installed
async def test_a_failed_part_fails_the_run_and_keeps_the_results_of_the_others(capsys):
    parts = {"first": meeting("Before"), "second": broken, "third": meeting("After")}
    assert not await runner.run(parts, rounds=1, seconds=1)

    printed = capsys.readouterr()
    assert "| Before | 2 | 2 to 2 | at least 1 | yes |\n| After | 2 |" in printed.out
    assert "The part second failed" in printed.out
    assert "TimeoutError: no answer" in printed.err

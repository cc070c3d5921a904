import re

from tests.support.brokers import run_cli


async def test_the_demo_runs_a_race_with_one_winner_who_purchases(tmp_path):
    run = await run_cli("demo", "--exit", "--port", 0, data_dir=tmp_path / "untouched")
    assert run.returncode == 0, run.stderr
    assert len(re.findall(r"-team: Held", run.stdout)) == 1
    assert re.search(r"-team: 409 candidate-unavailable: .*cpu: asked \d+, free 0", run.stdout)
    assert re.search(r"Purchased as (con-\w+).*\1 is sold to", run.stdout, re.DOTALL)
    assert not (tmp_path / "untouched").exists()

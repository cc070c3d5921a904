"""Evaluates the alert rules with a real Prometheus."""

import contextlib
import subprocess
import time

import aiohttp
import pytest
import yaml
from aiohttp import web

from tests.operations.manual import RULES
from tests.support import tools
from tests.support.docs_runner import ROOT, example
from tests.support.waiting import eventually, free_port

pytestmark = pytest.mark.engines("sqlite")


MINUTES = 20
# Each series is a function of the minute. The healthy broker comes close to each rule, but must fire none.
HISTORY = {
    'database_up{namespace="faulty",pod="a"}': lambda _: 0,
    'database_up{namespace="faulty",pod="b"}': lambda _: 1,
    'database_up{namespace="healthy"}': lambda minute: minute < 19,
    'claims_total{namespace="faulty",outcome="granted"}': lambda minute: 90 * minute,
    'claims_total{namespace="faulty",outcome="overloaded"}': lambda minute: 10 * minute,
    'claims_total{namespace="healthy",outcome="candidate-unavailable"}': lambda minute: 99 * minute,
    'claims_total{namespace="healthy",outcome="internal"}': lambda minute: minute,
    'commit_duration_seconds_bucket{namespace="faulty",le="0.5"}': lambda minute: 80 * minute,
    'commit_duration_seconds_bucket{namespace="faulty",le="1.0"}': lambda minute: 100 * minute,
    'commit_duration_seconds_bucket{namespace="faulty",le="+Inf"}': lambda minute: 100 * minute,
    'commit_duration_seconds_bucket{namespace="healthy",le="0.5"}': lambda minute: 95 * minute,
    'commit_duration_seconds_bucket{namespace="healthy",le="1.0"}': lambda minute: 100 * minute,
    'commit_duration_seconds_bucket{namespace="healthy",le="+Inf"}': lambda minute: 100 * minute,
    'unknown_outcome_age_seconds{namespace="faulty"}': lambda minute: 60 * minute,
    'unknown_outcome_age_seconds{namespace="healthy",pod="a"}': lambda _: 400,
    'unknown_outcome_age_seconds{namespace="healthy",pod="b"}': lambda _: 400,
    'peer_up{namespace="faulty",peer="oslo"}': lambda _: 0,
    'peer_up{namespace="faulty",peer="turin"}': lambda _: 1,
    'peer_up{namespace="healthy",peer="oslo"}': lambda minute: minute < 15,
    'two_histories{namespace="faulty"}': lambda _: 1,
    'two_histories{namespace="healthy"}': lambda _: 0,
    'shrunk_flavors{namespace="faulty"}': lambda _: 1,
    'shrunk_flavors{namespace="healthy"}': lambda minute: minute > 10,
    'background_lag_seconds{namespace="faulty"}': lambda minute: 60 * minute,
    'background_lag_seconds{namespace="healthy"}': lambda _: 1,
    'background_failures_total{namespace="failing"}': lambda minute: minute,
    'background_failures_total{namespace="healthy"}': lambda minute: minute > 17,
    'restored{namespace="faulty"}': lambda _: 1,
    'restored{namespace="healthy"}': lambda minute: minute < 10,
    'unknown_sales{namespace="faulty"}': lambda _: 1,
    'unknown_sales{namespace="healthy"}': lambda _: 0,
    'operator_ready{namespace="faulty"}': lambda _: 0,
    'operator_ready{namespace="healthy",pod="a"}': lambda _: 0,
    'operator_ready{namespace="healthy",pod="b"}': lambda _: 1,
}
FAULTY = {"namespace": "faulty"}
FIRING = {rule["alert"]: [FAULTY] for rule in RULES} | {
    "BrokerPeerDown": [FAULTY | {"peer": "oslo"}],
    "BrokerBackgroundStuck": [{"namespace": "failing"}, FAULTY],
}


@pytest.fixture
def prometheus(http, tmp_path):
    """A function that starts Prometheus with a configuration, and returns a function that queries its API."""
    program, address, processes = tools.install("prometheus") / "prometheus", f"127.0.0.1:{free_port()}", []
    log = tmp_path / "prometheus.log"

    async def ask(path, **query):
        if processes[0].poll() is not None:
            raise RuntimeError(f"Prometheus exited:\n{log.read_text()}")
        with contextlib.suppress(aiohttp.ClientError):
            async with http.get(f"http://{address}/api/v1/{path}", params=query) as reply:
                return (await reply.json())["data"]
        raise AssertionError("Prometheus does not answer")

    def start(configuration):
        (tmp_path / "prometheus.yml").write_text(yaml.safe_dump(configuration))
        with log.open("w") as output:
            command = [program, f"--web.listen-address={address}"]
            processes.append(subprocess.Popen(command, cwd=tmp_path, stdout=output, stderr=output))
        return ask

    yield start
    for process in processes:
        process.kill()
        process.wait()


async def test_prometheus_scrapes_as_the_manual_says_and_each_alert_fires_for_its_fault_alone(
    brokers, prometheus, serve, tmp_path
):
    """conda-forge's Prometheus has no promtool, so the server itself evaluates the rules on a history."""
    end = int(time.time()) - 60

    async def history(_):
        lines = [
            f"broker_{series} {float(value(minute))} {(end - 60 * (MINUTES - minute)) * 1000}\n"
            for series, value in HISTORY.items()
            for minute in range(MINUTES + 1)
        ]
        return web.Response(text="".join(lines))

    broker = await brokers.start(metrics_token="a-long-token-for-prometheus")
    (tmp_path / "broker-token").write_text("a-long-token-for-prometheus\n")
    (tmp_path / "alerts.yaml").symlink_to(ROOT / "deploy/alerts.yaml")
    configuration = yaml.safe_load(example("docs/guides/operations.md#metrics", "yaml"))
    (job,) = configuration["scrape_configs"]
    job["static_configs"][0]["targets"] = [f"127.0.0.1:{broker.port}"]
    past = {"targets": [(await serve(history)).removeprefix("http://")]}
    configuration["scrape_configs"].append({"job_name": "history", "static_configs": [past]})
    ask = prometheus(configuration | {"global": {"scrape_interval": "1s"}})

    async def has_scraped_both():
        found = await ask("query", query="broker_database_up == 1")
        return {series["metric"]["namespace"] for series in found["result"]} >= {"milan", "faulty"}

    async def firing(rule):
        span = {"start": end - int(rule["duration"]), "end": end, "step": 60}
        found = (await ask("query_range", query=rule["query"], **span))["result"]
        return [series["metric"] for series in found if len(series["values"]) == rule["duration"] // 60 + 1]

    await eventually(has_scraped_both, seconds=60)
    (group,) = (await ask("rules"))["groups"]
    assert {rule["name"]: await firing(rule) for rule in group["rules"]} == FIRING

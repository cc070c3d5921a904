"""The alert rules and the manual, against a real Prometheus and against what is really served."""

import contextlib
import re
import subprocess
import time

import aiohttp
import pytest
import yaml
from aiohttp import web

from broker.operator import probes
from tests.support import tools
from tests.support.client import Client
from tests.support.pages import ROOT, example
from tests.support.scraping import scrape
from tests.support.waiting import eventually, free_port

pytestmark = pytest.mark.engines("sqlite")

RULES = yaml.safe_load((ROOT / "deploy/alerts.yaml").read_text())["groups"][0]["rules"]
MANUAL = (ROOT / "docs/guides/operations.md").read_text()

MINUTES = 20
# Each series as a function of the minute. The broker in `well` comes near each rule, and must trip none.
HISTORY = {
    'database_up{namespace="ill",pod="a"}': lambda _: 0,
    'database_up{namespace="ill",pod="b"}': lambda _: 1,
    'database_up{namespace="well"}': lambda minute: minute < 19,
    'claims_total{namespace="ill",outcome="granted"}': lambda minute: 90 * minute,
    'claims_total{namespace="ill",outcome="overloaded"}': lambda minute: 10 * minute,
    'claims_total{namespace="well",outcome="candidate-unavailable"}': lambda minute: 99 * minute,
    'claims_total{namespace="well",outcome="internal"}': lambda minute: minute,
    'commit_duration_seconds_bucket{namespace="ill",le="0.5"}': lambda minute: 80 * minute,
    'commit_duration_seconds_bucket{namespace="ill",le="1.0"}': lambda minute: 100 * minute,
    'commit_duration_seconds_bucket{namespace="ill",le="+Inf"}': lambda minute: 100 * minute,
    'commit_duration_seconds_bucket{namespace="well",le="0.5"}': lambda minute: 95 * minute,
    'commit_duration_seconds_bucket{namespace="well",le="1.0"}': lambda minute: 100 * minute,
    'commit_duration_seconds_bucket{namespace="well",le="+Inf"}': lambda minute: 100 * minute,
    'unknown_outcome_age_seconds{namespace="ill"}': lambda minute: 60 * minute,
    'unknown_outcome_age_seconds{namespace="well",pod="a"}': lambda _: 400,
    'unknown_outcome_age_seconds{namespace="well",pod="b"}': lambda _: 400,
    'peer_up{namespace="ill",peer="oslo"}': lambda _: 0,
    'peer_up{namespace="ill",peer="turin"}': lambda _: 1,
    'peer_up{namespace="well",peer="oslo"}': lambda minute: minute < 15,
    'shrunk_flavors{namespace="ill"}': lambda _: 1,
    'shrunk_flavors{namespace="well"}': lambda minute: minute > 10,
    'background_lag_seconds{namespace="ill"}': lambda minute: 60 * minute,
    'background_lag_seconds{namespace="well"}': lambda _: 1,
    'background_failures_total{namespace="failing"}': lambda minute: minute,
    'background_failures_total{namespace="well"}': lambda minute: minute > 17,
    'operator_ready{namespace="ill"}': lambda _: 0,
    'operator_ready{namespace="well",pod="a"}': lambda _: 0,
    'operator_ready{namespace="well",pod="b"}': lambda _: 1,
}
ILL = {"namespace": "ill"}
FIRING = {rule["alert"]: [ILL] for rule in RULES} | {
    "BrokerPeerDown": [ILL | {"peer": "oslo"}],
    "BrokerBackgroundStuck": [{"namespace": "failing"}, ILL],
}


@pytest.fixture
def prometheus(http, tmp_path):
    """Starts it on a configuration in `tmp_path`, and gives a function that asks its API."""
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
    """conda-forge's Prometheus has no promtool, so the server itself is given a history to judge."""
    end = int(time.time()) - 60

    async def history(_):
        lines = [
            f"broker_{series} {float(value(minute))} {(end - 60 * (MINUTES - minute)) * 1000}\n"
            for series, value in HISTORY.items()
            for minute in range(MINUTES + 1)
        ]
        return web.Response(text="".join(lines))

    broker = await brokers.start(metrics_token="for-prometheus")
    (tmp_path / "broker-token").write_text("for-prometheus\n")
    (tmp_path / "alerts.yaml").symlink_to(ROOT / "deploy/alerts.yaml")
    configuration = yaml.safe_load(example("docs/guides/operations.md#metrics", "yaml"))
    (job,) = configuration["scrape_configs"]
    job["static_configs"][0]["targets"] = [f"127.0.0.1:{broker.port}"]
    past = {"targets": [(await serve(history)).removeprefix("http://")]}
    configuration["scrape_configs"].append({"job_name": "history", "static_configs": [past]})
    ask = prometheus(configuration | {"global": {"scrape_interval": "1s"}})

    async def has_scraped_both():
        found = await ask("query", query="broker_database_up == 1")
        return {series["metric"]["namespace"] for series in found["result"]} >= {"milan", "ill"}

    async def firing(rule):
        span = {"start": end - int(rule["duration"]), "end": end, "step": 60}
        found = (await ask("query_range", query=rule["query"], **span))["result"]
        return [series["metric"] for series in found if len(series["values"]) == rule["duration"] // 60 + 1]

    await eventually(has_scraped_both, seconds=60)
    (group,) = (await ask("rules"))["groups"]
    assert {rule["name"]: await firing(rule) for rule in group["rules"]} == FIRING


def test_the_manual_has_a_remedy_for_each_alert():
    assert re.findall(r"^\| `(Broker\w+)` ", MANUAL, re.MULTILINE) == [rule["alert"] for rule in RULES]


async def test_what_the_alerts_and_the_manual_name_is_served(broker, http):
    await broker.buy_from(broker, "itself")
    await broker.discover()
    # By the operator's endpoint, which has all that a server's has.
    async with probes.serving(broker.ctx, "127.0.0.1", port := free_port(), None, lambda: True):
        served = await scrape(Client(http, f"http://127.0.0.1:{port}", broker.token))

    for rule in RULES:
        names = set(re.findall(r"broker_\w+", rule["expr"]))
        assert names <= {sample.name for sample in served.samples}, rule["alert"]
        labels = {label for sample in served.samples if sample.name in names for label in sample.labels}
        for grouping in re.findall(r"by \((.*?)\)", rule["expr"]):
            assert set(grouping.split(", ")) <= labels | {"namespace"}, rule["alert"]
        for label, values in re.findall(r'(\w+)=~?"(.*?)"', rule["expr"]):
            for value in values.split("|"):
                assert all(served(name, **{label: value}) is not None for name in names), rule["alert"]

    rows = re.findall(r"^\| `(broker_\w+)` \|(.*?)\|", MANUAL, re.MULTILINE)
    assert {name.removesuffix("_total"): set(re.findall(r"`(\w+)`", labels)) for name, labels in rows} == {
        family.name: set(family.samples[0].labels) - {"le"} for family in served.families
    }

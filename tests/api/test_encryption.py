"""No secret is stored in the clear, logged, or shown a second time."""

import sqlite3
import stat
import traceback

import pytest

from broker.base.errors import SetupError
from broker.config.settings import Settings
from broker.runtime.context import open_context
from tests.console.visitor import Visitor
from tests.support import leaks
from tests.support.brokers import run_cli
from tests.support.client import Client, at

pytestmark = pytest.mark.engines("sqlite")


async def test_secrets_reach_no_table_no_log_no_metric_and_no_answer(brokers):
    broker = await brokers.start_process(log_level="debug")
    user = await broker.new_token("web")
    peer = await broker.buy_from(broker, "itself")
    service = {"name": "db", "configurationSchema": {"properties": {"password": {"minLength": 12}}}}
    await broker.put("/v1/flavors/db", {"type": "Service", "capacity": {"instances": 5}, "service": service})
    await user.discover(type="Service")
    identity = {"ID": "far", "additionalInformation": {"liqoID": "far", "kubeconfig": "buyers-kubeconfig"}}
    held = await peer.post("/api/v2/reservations", {"flavorID": "db", "buyerID": identity})
    bought = await user.reserve(
        "itself.db", configuration={"password": "long-password"}, purchase=True, key="k"
    )
    keyed = await broker.post("/v1/tokens", {"name": "keyed"}, key="k")

    solver = await user.post(
        "/v1/solvers",
        {"selector": {"type": "Service"}, "reserveAndBuy": True, "configuration": {"password": "solvers-pw"}},
        expect=202,
    )
    link = (await user.post("/v1/console-links"))["path"]
    visitor = Visitor(broker.url)
    async with visitor.http:
        pages = [await visitor.sign_in("a-guessed-token", expect=401), await visitor.open(link)]
        pages += [await visitor.sign_in(broker.token), await visitor.open("/admin/peers/itself/edit")]
        (cookie,) = [cookie.value for cookie in visitor.http.cookie_jar if "session" in cookie.key]

    answers = [
        [page.html for page in pages],
        await user.until(f"/v1/solvers/{solver['id']}", phase="Failed"),
        await Client(broker.http, broker.url, "a-guessed-token").get("/v1/whoami", expect=401),
        await user.get(f"/v1/flavors?access_token={user.token}", expect=422),
        await user.get(f"/{user.token}", expect=404),
        await user.reserve("local.db", configuration="misplaced-password", expect=422),
        await user.reserve("itself.db", configuration={"password": "too-short"}, expect=422),
        await user.post("/v1/reservations", data='{"configuration": {"password": "torn-password', expect=422),
        held,
        await peer.post(
            f"/api/v2/transactions/{held['transactionID']}/purchase",
            {"liqoCredentials": {"clusterID": "far", "kubeconfig": "buyers-kubeconfig"}},
        ),
        await user.get(at(bought)),
        await user.reserve("local.db", configuration={"password": "too-short"}, expect=422),
        await broker.put("/v1/peers/bad", {"url": broker.url, "token": "mistyped token"}, expect=422),
        await broker.put("/v1/peers/bad", {"url": "http://me:url-password@127.0.0.1:1"}, expect=422),
        *[
            await broker.items(f"/v1/{noun}")
            for noun in ("tokens", "peers", "events", "contracts", "reservations")
        ],
    ]
    metrics = await broker.get("/metrics")
    await broker.stop()

    folder = broker.settings["data_dir"]
    database = sqlite3.connect(folder / "broker.db")
    places = {
        "answers": answers,
        "metrics": metrics,
        "log": broker.log.read_text(),
        "db": "".join(database.iterdump()),
    }
    database.close()
    assert (bought["id"] in places["db"], '"level": "debug"' in places["log"]) == (True, True)
    secrets = [
        broker.token,
        user.token,
        peer.token,
        keyed["token"],
        (folder / "secret-key").read_text().strip(),
    ]
    secrets += ["buyers-kubeconfig", "long-password", "too-short", "mistyped token", "url-password"]
    secrets += ["solvers-pw", "misplaced-password", "torn-password", "a-guessed-token"]
    assert leaks.found(places, [*secrets, cookie, link.partition("=")[2]]) == []
    assert stat.S_IMODE((folder / "secret-key").stat().st_mode) == 0o600

    refused = await run_cli("db", "upgrade", data_dir=folder, secret_key="another")
    assert (refused.returncode, "secret key is not the one" in refused.stderr) == (1, True)


def test_a_secret_made_from_a_file_is_the_same_secret(tmp_path, monkeypatch):
    names, generated = ("secret_key", "admin_token"), Settings(data_dir=tmp_path)
    secrets = [generated.secret(name) for name in names]
    for name in names:
        monkeypatch.setenv(f"BROKER_{name.upper()}", generated.secret_file(name).read_text())
    monkeypatch.setenv("BROKER_DATABASE_URL", "sqlite:///broker.db\n")
    monkeypatch.setenv("BROKER_METRICS_TOKEN", "\n")

    given = Settings(data_dir=tmp_path / "elsewhere")
    assert [given.secret(name) for name in names] == secrets
    assert (given.database(), given.metrics_token) == ("sqlite:///broker.db", None)


@pytest.mark.engines("postgresql")
async def test_a_database_that_cannot_be_opened_is_named_without_its_password(new_database, tmp_path):
    url = new_database().replace("broker@", "broker:database-password@")
    for wrong in (f"{url}_missing", url.replace("postgresql:", "oracle:"), url.replace("://", ":/")):
        with pytest.raises(SetupError) as refusal:
            async with open_context(Settings(data_dir=tmp_path, database_url=wrong)):
                pass
        assert "database-password" not in "".join(traceback.format_exception(refusal.value, limit=0))


def test_a_leak_is_found_as_it_is_encoded_or_by_its_looks():
    places = {
        "plain": 'a"b',
        "json": {"key": 'a"b'},
        "base64": "YSJi",
        "token": "brk_" + "x" * 43,
        "clean": "ab",
    }
    assert [place for place, *_ in leaks.found(places, ['a"b'])] == ["plain", "json", "base64", "token"]

"""No secret is stored in the clear, logged, or shown a second time."""

import json
import sqlite3
import stat

import pytest

from tests.support.brokers import run_cli
from tests.support.client import at

pytestmark = pytest.mark.engines("sqlite")


async def test_secrets_reach_no_table_no_log_and_no_answer(brokers):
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

    answers = [
        held,
        await peer.post(
            f"/api/v2/transactions/{held['transactionID']}/purchase",
            {"liqoCredentials": {"clusterID": "far", "kubeconfig": "buyers-kubeconfig"}},
        ),
        await user.get(at(bought)),
        await user.reserve("local.db", configuration={"password": "too-short"}, expect=422),
        await broker.put("/v1/peers/bad", {"url": broker.url, "token": "mistyped token"}, expect=422),
        await broker.put("/v1/peers/bad", {"url": "http://me:url-password@127.0.0.1:1"}, expect=422),
        *[await broker.items(f"/v1/{noun}") for noun in ("tokens", "peers", "events", "contracts")],
    ]
    await broker.stop()

    folder = broker.settings["data_dir"]
    database = sqlite3.connect(folder / "broker.db")
    places = {
        "answers": json.dumps(answers),
        "log": broker.log.read_text(),
        "db": "".join(database.iterdump()),
    }
    database.close()
    assert bought["id"] in places["db"]
    secrets = [
        broker.token,
        user.token,
        peer.token,
        keyed["token"],
        (folder / "secret-key").read_text().strip(),
    ]
    secrets += ["buyers-kubeconfig", "long-password", "too-short", "mistyped token", "url-password"]
    assert [(place, s) for place, text in places.items() for s in secrets if s in text] == []
    assert stat.S_IMODE((folder / "secret-key").stat().st_mode) == 0o600

    refused = await run_cli("db", "upgrade", data_dir=folder, secret_key="another")
    assert (refused.returncode, "secret key is not the one" in refused.stderr) == (1, True)

"""The pages that end in a kubeconfig. One broker sells its cluster, to its own users and to a peer."""

import contextlib
import json
from types import SimpleNamespace

import aiohttp
import pytest
import pytest_asyncio

from tests.support.brokers import Brokers
from tests.support.cluster import ControlPlane
from tests.support.docs_runner import DocsRunner, example
from tests.support.operator import HOME, has_reason, manifest
from tests.support.waiting import eventually

pytestmark = pytest.mark.asyncio(loop_scope="module")

NODE = {
    "apiVersion": "v1",
    "kind": "Node",
    "metadata": {"name": "worker-1"},
    "status": {
        "allocatable": {"cpu": "10", "memory": "40Gi", "pods": "110"},
        "nodeInfo": {"architecture": "amd64"},
        "conditions": [{"type": "Ready", "status": "True"}],
    },
}


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def operated(tmp_path_factory):
    """The seller milan, with its operator installed as the guide says, and its buyer turin."""
    folder = tmp_path_factory.mktemp("site")
    async with contextlib.AsyncExitStack() as stack:
        kubectl = stack.enter_context(ControlPlane()).kubectl
        brokers = Brokers(await stack.enter_async_context(aiohttp.ClientSession()), folder, lambda: None)
        stack.push_async_callback(brokers.close)
        milan, turin = await brokers.start("milan"), await brokers.start("turin")
        reader = stack.enter_context(contextlib.closing(DocsRunner(folder / "reader")))
        reader.use(kubectl)

        await reader.follow("docs/getting-started/kubectl.md#install", **milan.settings)
        await kubectl("config", "set-context", "--current", "--namespace", HOME)
        await reader.run(
            "broker flavors import examples/flavors/milan.yaml", url=milan.url, token=milan.token
        )
        probe = f"127.0.0.1:{reader.ports[8081]}/readyz"
        await reader.run(f"until curl -s {probe}; do sleep 0.2; done")
        await turin.buy_from(milan)
        await turin.discover()

        def follow(*sections, at=turin, **options):
            return reader.follow(*sections, url=at.url, token=at.token, **options)

        yield SimpleNamespace(kubectl=kubectl, milan=milan, turin=turin, folder=reader.folder, follow=follow)


async def test_the_command_line_discovers_buys_takes_over_and_releases(operated):
    newest = {"res-…": "$(broker reservations -n 1 -o id)"}
    assert "kind: Config" in await operated.follow("docs/getting-started/cli.md#buy-capacity", replace=newest)
    assert [found["phase"] for found in await operated.turin.items("/v1/reservations")] == [
        "Purchased",
        "Released",
    ]


async def test_a_script_gets_a_kubeconfig_for_a_gpu(operated):
    await operated.follow("docs/getting-started/cli.md#output")
    assert "namespace: broker-con-" in (operated.folder / "gpu.kubeconfig").read_text()


async def test_a_solver_over_rest_ends_in_a_handover(operated):
    made = json.loads(await operated.follow("docs/guides/solver.md#solvers"))
    await operated.turin.until(f"/v1/solvers/{made['id']}", phase="Solved", reason="Peered")


async def test_a_solver_as_a_manifest_ends_in_a_quota(operated):
    (operated.folder / "solver.yaml").write_text(example("docs/guides/solver.md#with-kubectl", "yaml"))
    assert "broker-contract" in await operated.follow("docs/guides/solver.md#with-kubectl")


async def test_a_contract_is_taken_over_with_curl(operated):
    bought = await operated.turin.reserve("milan.general", {"cpu": "3"}, purchase=True)
    output = await operated.follow(
        "docs/guides/handover.md#get-the-kubeconfig", replace={"con-…": bought["contract"]}
    )
    assert ["limits.cpu", "0", "3"] in [line.split() for line in output.splitlines()]


async def test_a_contract_is_taken_over_with_kubectl(operated):
    await operated.kubectl.apply(
        manifest("Reservation", "edge", peeringCandidate={"name": "local.edge"}, purchase=True)
    )
    contract = (await operated.kubectl.until(has_reason("Purchased"), "res", "edge"))["status"]["contract"][
        "name"
    ]
    allocation = example("docs/guides/handover.md#with-kubectl", "yaml").replace("con-…", contract)
    (operated.folder / "allocation.yaml").write_text(allocation)
    await operated.follow("docs/guides/handover.md#with-kubectl")
    assert f"namespace: broker-{contract}" in (operated.folder / "slice.yaml").read_text()


async def test_a_service_is_sold_and_bought(operated):
    await operated.kubectl(
        "apply", "-f", "-", input=example("docs/guides/services.md#sell-a-service", "yaml")
    )
    output = await operated.follow("docs/guides/services.md#buy-a-service")
    assert (".svc:6379" in output, "password" in output) == (True, True), output


async def test_nodes_are_imported_once_or_labelled_for_good(operated):
    await operated.kubectl("create", "-f", "-", input=json.dumps(NODE))
    await operated.follow("docs/reference/flavors.md#import", at=operated.milan)
    assert (await operated.milan.free("worker-1"))["cpu"] == "5"
    await operated.follow("docs/guides/selling.md#sell-nodes")

    async def is_taken_over():
        flavor = await operated.milan.get("/v1/flavors/worker-1")
        return (flavor["capacity"]["cpu"], flavor.get("price", {}).get("amount")) == ("8", "3.20")

    await eventually(is_taken_over)

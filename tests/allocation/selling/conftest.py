"""Handovers into a real control plane, by the operator's chores with exactly the rights that they declare."""

import contextlib

import pytest
import yaml

from broker.allocation.namespace import admission, provisioning, rights, tenancy
from broker.allocation.seller import service as handover_service
from broker.config.gates import Gates
from broker.kube import cluster
from broker.operator.manifests import policies as manifests_policies
from broker.runtime import background
from tests.allocation.market import (
    template,
)
from tests.support.cluster import ControlPlane

QUICK = {"handover_check_seconds": 0.5}


@pytest.fixture(scope="package")
def plane():
    with ControlPlane() as plane:
        run, rbac = plane.kubectl.run, tenancy.ROLE.api_version
        role = template("ClusterRole", "operator", rbac, rules=rights.OPERATOR_RULES)
        account = tenancy.ACCOUNT.named("operator", "kube-system")
        policies = [
            p
            for _, p in manifests_policies.admission_policies(Gates(""))
            if p["metadata"]["name"] in admission.POLICIES
        ]
        run("apply", "-f", "-", input=yaml.safe_dump_all([*policies, role, account, *rights.TENANT_ROLES]))
        run(
            "create",
            "clusterrolebinding",
            "op",
            "--clusterrole=operator",
            "--serviceaccount=kube-system:operator",
        )
        token = run("create", "token", "operator", "-n", "kube-system").stdout.strip()
        plane.operator_kubeconfig = yaml.safe_load(plane.kubectl_as(token).kubeconfig.read_text())
        yield plane


class Chores:
    def __init__(self, seller, plane):
        self._seller, self._plane, self._running = seller, plane, contextlib.AsyncExitStack()

    async def start(self):
        client = await self._running.enter_async_context(cluster.connect(self._plane.operator_kubeconfig))
        await handover_service.beat(self._seller.ctx)
        await self._running.enter_async_context(
            background.running(self._seller.ctx, provisioning.periodic_jobs(client))
        )

    async def stop(self):
        await self._running.aclose()


@pytest.fixture
async def seller(brokers):
    seller = await brokers.start("seller", **QUICK)
    await seller.offer("pool", node="node-7", capacity={"storage": "100Gi", "gpu": 4})
    return seller


@pytest.fixture
async def buyer(brokers, seller, proxy):
    buyer = await brokers.start("buyer", **QUICK)
    await buyer.buy_from(seller, via=proxy)
    await buyer.discover()
    return buyer


@pytest.fixture(autouse=True)
async def operator(seller, plane):
    periodic_jobs = Chores(seller, plane)
    await periodic_jobs.start()
    yield periodic_jobs
    await periodic_jobs.stop()

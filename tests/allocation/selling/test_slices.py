"""Handovers into a real control plane, by the operator's chores with exactly the rights that they declare."""

import asyncio
import contextlib
import json
import math

import pytest
import yaml

from broker import background, cluster
from broker.allocation import admission, handovers, provisioning, rights, tenancy
from broker.allocation.model import Allocation, Handover
from broker.gates import Gates
from broker.operator import installing
from tests.allocation.market import (
    ENDPOINT,
    SLICE,
    allocate,
    at,
    buy,
    cache,
    deployment,
    events,
    passes,
    pod,
    publish,
    reach,
    template,
)
from tests.support.cluster import ControlPlane
from tests.support.waiting import eventually

on_sqlite = pytest.mark.engines("sqlite")
QUICK = {"handover_check_seconds": 0.5}
HELD = {"finalizers": ["example.com/slow"]}
PASSWORD = "go-template={{ .data.password | base64decode }}"
LOGIN = {"user": "ada", "password": 'x"\nkind: Pod\n---\n{{ .user }}'}


@pytest.fixture(scope="module")
def plane():
    with ControlPlane() as plane:
        run, rbac = plane.kubectl.run, tenancy.ROLE.api_version
        role = template("ClusterRole", "operator", rbac, rules=rights.OPERATOR_RULES)
        account = tenancy.ACCOUNT.named("operator", "kube-system")
        policies = [
            p for _, p in installing.policies(Gates("")) if p["metadata"]["name"] in admission.POLICIES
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
        await handovers.beat(self._seller.ctx)
        await self._running.enter_async_context(
            background.running(self._seller.ctx, provisioning.chores(client))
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
    chores = Chores(seller, plane)
    await chores.start()
    yield chores
    await chores.stop()


async def kubectl_of(plane, owner, allocation):
    return plane.kubectl_with(await owner.get(f"{at(allocation)}/kubeconfig"))


async def refused(attempt):
    done = await attempt
    assert done.returncode != 0, done.stdout
    return done.stderr


async def is_locked_out(kubectl):
    return "Unauthorized" in (await kubectl("get", "--raw", "/api", check=False)).stderr


async def has_event(broker, subject, type):
    return type in await events(broker, subject)


async def test_the_kubeconfig_gives_the_contract_and_no_more_until_its_release(plane, seller, buyer):
    ada = await buyer.new_token("ada")
    contract = await buy(ada)
    allocation = await allocate(ada, contract)
    kubectl, name = await kubectl_of(plane, ada, allocation), allocation["namespace"]
    await buyer.get(f"{at(allocation)}/kubeconfig", expect=403)
    await (await buyer.new_token("bob")).get(f"{at(allocation)}/kubeconfig", expect=404)

    await kubectl.apply(pod("within", "1500m"), pod("unsized"))
    unsized = (await kubectl.get("pod", "unsized"))["spec"]
    assert unsized["nodeSelector"] == {"kubernetes.io/hostname": "node-7"}
    assert unsized["containers"][0]["resources"]["limits"]["cpu"] == "400m"
    assert "exceeded quota" in await refused(kubectl.apply(pod("beyond", "200m"), check=False))
    privileged = pod("root", "10m", securityContext={"privileged": True})
    assert "violates PodSecurity" in await refused(kubectl.apply(privileged, check=False))
    assert "Forbidden" in await refused(kubectl("run", "x", "--image=x", "-n", "default", check=False))
    more = json.dumps({"spec": {"hard": {"limits.cpu": "99"}}})
    assert "Forbidden" in await refused(kubectl("patch", "quota", "broker-contract", "-p", more, check=False))

    await ada.delete(f"/v1/contracts/{contract}")
    await ada.get(f"{at(allocation)}/kubeconfig", expect=409)
    await ada.until(at(allocation), phase="Released", tokenExpiresAt=None)
    await seller.until(f"/v1/contracts/{contract}", phase="Ended")
    assert await plane.kubectl.get("namespace", name) is None
    assert (await seller.free("pool"))["cpu"] == "8"
    await eventually(lambda: is_locked_out(kubectl))
    assert {"allocation.active", "allocation.released"} < set(await events(ada, allocation["id"]))


@on_sqlite
async def test_the_namespace_is_fenced_as_the_contract_says(plane, buyer):
    allocation = await allocate(buyer, await buy(buyer, resources=SLICE | {"storage": "10Gi", "gpu": 1}))
    kubectl = await kubectl_of(plane, buyer, allocation)
    hard = (await kubectl.get("quota", "broker-contract"))["status"]["hard"]
    assert hard.items() >= {
        *{"requests.cpu": "2", "limits.cpu": "2", "requests.memory": "4Gi", "limits.memory": "4Gi"}.items(),
        *{"pods": "5", "requests.storage": "10Gi", "requests.nvidia.com/gpu": "1"}.items(),
    }
    policy = (await kubectl.get("networkpolicy", "broker-contract"))["spec"]
    assert policy == {
        "podSelector": {},
        "policyTypes": ["Ingress"],
        "ingress": [{"from": [{"podSelector": {}}]}],
    }

    critical, astray = pod("critical", "10m"), pod("astray", "10m")
    critical["spec"]["priorityClassName"] = "system-node-critical"
    astray["spec"]["nodeSelector"] = {"kubernetes.io/hostname": "node-8"}
    rbac, ports = tenancy.ROLE.api_version, [{"port": 80}]
    forbidden = [
        critical,
        astray,
        pod("gpus", resources={"limits": {"nvidia.com/gpu": 2}}),
        template("Service", "port", spec={"type": "NodePort", "ports": ports}),
        template("Service", "balancer", spec={"type": "LoadBalancer", "ports": ports}),
        template("NetworkPolicy", "open", "networking.k8s.io/v1", spec={"ingress": [{}]}),
        template("LimitRange", "broker-contract", spec={"limits": []}),
        template("Role", "mine", rbac),
        template(
            "Namespace", allocation["namespace"], labels={"pod-security.kubernetes.io/enforce": "privileged"}
        ),
    ]
    done = await kubectl.apply(*forbidden, check=False)
    assert (done.stdout, done.stderr.count("Error from server (Forbidden)")) == ("", len(forbidden))
    assert "forbidden" in await refused(kubectl("create", "token", "broker-tenant", check=False))


async def assert_all_refused(kubectl, manifests, why):
    done = await kubectl.apply(*manifests, check=False)
    assert (done.stdout, done.stderr.count(why)) == ("", len(manifests)), done.stderr


@on_sqlite
async def test_a_tenant_can_add_no_finalizer_and_no_lasting_token(plane, seller):
    allocation = await allocate(seller, await buy(seller, "local.pool", SLICE | {"storage": "1Gi"}))
    kubectl, inside = await kubectl_of(plane, seller, allocation), ("-n", allocation["namespace"])
    size = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    plain = [template("ConfigMap", "a"), template("Secret", "a"), deployment(replicas=0)]
    await kubectl.apply(*plain, template("PersistentVolumeClaim", "a", spec=size))

    edited, new, copying = template("ConfigMap", "a"), pod("held", "10m"), deployment(replicas=0)
    edited["metadata"]["finalizers"] = ["kubernetes.io/pvc-protection"]
    new["metadata"] |= HELD
    copying["spec"]["template"]["metadata"] |= HELD
    store = deployment() | {"kind": "StatefulSet"}
    store["spec"]["volumeClaimTemplates"] = [{"metadata": {"name": "a", **HELD}, "spec": size}]
    pods = {"metadata": HELD, "spec": pod("a")["spec"] | {"restartPolicy": "Never"}}
    nightly = {"schedule": "@daily", "jobTemplate": {"spec": {"template": pods}}}
    held = [edited, new, copying, store, template("CronJob", "a", "batch/v1", spec=nightly)]
    await assert_all_refused(kubectl, held, "a tenant cannot add a finalizer")

    await plane.kubectl("patch", "configmap", "a", *inside, "-p", json.dumps({"metadata": HELD}))
    await kubectl("label", "configmap", "a", "still=editable")

    token = template("Secret", "token", type="kubernetes.io/service-account-token")
    token["metadata"]["annotations"] = {"kubernetes.io/service-account.name": tenancy.TENANT}
    await assert_all_refused(kubectl, [token], "whose token never expires")


@on_sqlite
async def test_a_slice_gets_no_priority_and_no_resource_that_was_not_sold(plane, seller):
    await plane.kubectl("create", "priorityclass", "urgent", "--value=1000")
    await plane.kubectl("create", "priorityclass", "usual", "--value=10", "--global-default")
    kubectl = await kubectl_of(plane, seller, await allocate(seller, await buy(seller, "local.pool")))
    urgent, early = pod("urgent", "10m"), pod("early", "10m")
    urgent["spec"]["priorityClassName"] = "urgent"
    await assert_all_refused(kubectl, [urgent], "other than the cluster's default")

    early["spec"]["initContainers"] = [
        {"name": "first", "image": "busybox", "resources": {"limits": {"example.com/fpga": 1}}}
    ]
    huge = pod("huge", resources={"limits": {"cpu": "10m", "hugepages-2Mi": "2Mi"}})
    await assert_all_refused(kubectl, [early, huge], "a slice has no resources other than")
    await kubectl.apply(pod("usual", "10m"))
    assert (await kubectl.get("pod", "usual"))["spec"]["priorityClassName"] == "usual"


@on_sqlite
async def test_the_second_contract_with_a_seller_still_works_when_the_first_ends(plane, seller, buyer):
    first, second = await asyncio.gather(*[allocate(buyer, await buy(buyer)) for _ in range(2)])
    kubectl = await kubectl_of(plane, buyer, second)
    assert "Forbidden" in await refused(kubectl("get", "pods", "-n", first["namespace"], check=False))

    await seller.delete(f"/v1/contracts/{first['contract']}")
    await buyer.until(at(first), phase="Released")
    await seller.until(f"/v1/contracts/{first['contract']}", phase="Ended", endReason="revoked")
    await kubectl.apply(pod("still", "1"))
    assert (await buyer.get(at(second)))["phase"] == "Active"
    assert (await seller.free("pool"))["cpu"] == "6"


@on_sqlite
async def test_an_end_is_warned_of_and_capacity_is_resold_only_after_a_slow_teardown(plane, seller, buyer):
    contract = await buy(buyer, resources={"cpu": "8"}, durationSeconds=3600)
    allocation = await allocate(buyer, contract)
    kubectl, name = await kubectl_of(plane, buyer, allocation), allocation["namespace"]
    stuck = pod("stuck", "1")
    stuck["spec"]["terminationGracePeriodSeconds"] = 1
    await kubectl.apply(stuck)
    await plane.kubectl("patch", "pod", "stuck", "-n", name, "-p", json.dumps({"metadata": HELD}))

    for side in (seller, buyer):
        await reach(side, contract, "warn_at")
    await eventually(lambda: has_event(buyer, allocation["id"], "allocation.expiring"))
    assert (await buyer.get(at(allocation))).keys() >= {"endsAt", "tokenExpiresAt"}
    warned = await kubectl.until(lambda event: event["type"] == "Warning", "event", "broker-contract-ending")
    assert warned["message"].startswith("The contract ends at")

    await reach(seller, contract, "due_at")
    await buyer.until(at(allocation), phase="Released")

    async def says_why():
        return "example.com/slow" in (await seller.get(f"/v1/handovers/{contract}")).get("cause", "")

    await eventually(says_why)
    await refused(kubectl("get", "pods", check=False))
    assert (await seller.get(f"/v1/contracts/{contract}"))["phase"] == "Ending"
    await seller.reserve("local.pool", {"cpu": "1"}, expect=409)

    await plane.kubectl("patch", "pod", "stuck", "-n", name, "-p", '{"metadata": {"finalizers": null}}')
    await seller.until(f"/v1/contracts/{contract}", phase="Ended", endReason="expired")
    await seller.reserve("local.pool", {"cpu": "8"})
    told = await events(seller, contract)
    steps = ["contract.expiring", "handover.expiring", "contract.ending", "handover.ending", "contract.ended"]
    assert [step for step in dict.fromkeys(told) if step in steps] == steps


@on_sqlite
async def test_the_token_is_short_lived_refreshed_and_outlasts_an_outage_of_the_seller(
    plane, seller, buyer, proxy
):
    contract = await buy(buyer)
    allocation = await allocate(buyer, contract)
    first = await buyer.get(f"{at(allocation)}/kubeconfig")
    handover = await handovers.get(seller.ctx, contract)
    assert 1700 < (handover.token_expires_at - handover.refresh_at).total_seconds() < 1900

    proxy.lose_request("/allocation", times=math.inf)
    await buyer.until(at(allocation), phase="Active", reason="peer-unreachable")
    assert await buyer.get(f"{at(allocation)}/kubeconfig") == first

    await reach(buyer, allocation["id"], "token_expires_at", Allocation)
    await buyer.until(at(allocation), phase="Provisioning", reason="peer-unreachable")
    await buyer.get(f"{at(allocation)}/kubeconfig", expect=409)

    await reach(seller, contract, "refresh_at", Handover)
    await eventually(lambda: has_event(seller, contract, "handover.refreshed"))
    proxy.heal()
    await buyer.until(at(allocation), phase="Active", reason=None)
    assert await buyer.get(f"{at(allocation)}/kubeconfig") != first
    for kubectl in (plane.kubectl_with(first), await kubectl_of(plane, buyer, allocation)):
        await kubectl("get", "pods")


@on_sqlite
async def test_a_local_contract_is_handed_over_and_its_fences_are_put_back(plane, seller):
    allocation = await allocate(seller, await buy(seller, "local.pool"))
    name, admin = allocation["namespace"], plane.kubectl
    await admin("patch", "quota", "broker-contract", "-n", name, "-p", '{"spec": {"hard": {"pods": "99"}}}')
    await admin("label", "namespace", name, "pod-security.kubernetes.io/enforce-", "team=theirs")
    await admin("delete", "networkpolicy/broker-contract", "serviceaccount/broker-tenant", "-n", name)

    await admin.until(
        lambda quota: quota["spec"]["hard"]["pods"] == "5", "quota", "broker-contract", "-n", name
    )
    await admin.until(bool, "networkpolicy", "broker-contract", "-n", name)
    labels = (await admin.get("namespace", name))["metadata"]["labels"]
    assert (labels["pod-security.kubernetes.io/enforce"], labels["team"]) == ("baseline", "theirs")
    assert labels["broker.fluidos.eu/sold"] == "slice"
    await eventually(lambda: has_event(seller, allocation["id"], "allocation.refreshed"))
    await (await kubectl_of(plane, seller, allocation))("get", "pods")


@on_sqlite
async def test_a_contract_that_ends_while_the_operator_is_down_is_torn_down_later(plane, seller, operator):
    allocation = await allocate(seller, await buy(seller, "local.pool"))
    await operator.stop()
    assert (await seller.delete(f"/v1/contracts/{allocation['contract']}"))["phase"] == "Ending"
    await seller.until(at(allocation), phase="Released")
    assert (await seller.free("pool"))["cpu"] == "6"
    await operator.start()
    await seller.until(f"/v1/contracts/{allocation['contract']}", phase="Ended")
    assert await plane.kubectl.get("namespace", allocation["namespace"]) is None


@on_sqlite
async def test_a_cluster_without_the_tenants_role_fails_and_its_admin_is_told_why(plane, seller):
    await plane.kubectl("delete", "clusterrole", rights.SLICE_ROLE)
    try:
        failed = await allocate(seller, await buy(seller, "local.pool"), "Failed")
    finally:
        await plane.kubectl.apply(*rights.TENANT_ROLES)
    assert failed["message"].endswith("is not set up for a handover.")
    assert rights.SLICE_ROLE in (await seller.get(f"/v1/handovers/{failed['contract']}"))["cause"]
    await seller.delete(f"/v1/contracts/{failed['contract']}")
    await seller.until(f"/v1/contracts/{failed['contract']}", phase="Ended")


async def buy_cache(seller, buyer, templates, configuration=LOGIN, *, schema=None, phase="Active"):
    await publish(seller, templates, schema)
    await buyer.discover(type="Service")
    return await allocate(buyer, await buy(buyer, "seller.cache", None, configuration=configuration), phase)


async def test_a_service_is_rendered_and_its_endpoints_and_credentials_are_delivered(plane, seller, buyer):
    extra = template("Secret", "for-the-buyer", labels=ENDPOINT, stringData={"db": "{{ .db }}/{{ .tls }}"})
    schema = {"required": ["user", "password", "tls"], "properties": {"db": {"default": 0}}}
    allocation = await buy_cache(seller, buyer, [*cache(), extra], LOGIN | {"tls": True}, schema=schema)
    name = allocation["namespace"]
    assert await buyer.get(f"{at(allocation)}/credentials") == {
        "endpoints": [f"cache.{name}.svc:6379"],
        "credentials": LOGIN | {"tls": "true", "db": "0/true"},
    }
    assert allocation["workload"] == {"ready": False, "message": "Deployment cache has 0 of 1 pods ready"}
    shown = await plane.kubectl("get", "secret", "login", "-n", name, "-o", PASSWORD)
    assert shown.stdout == LOGIN["password"]
    refusal = await buyer.reserve("seller.cache", configuration={"user": "ada"}, expect=422)
    assert "is a required property" in refusal["detail"]
    assert "ada" not in json.dumps([await side.items("/v1/events") for side in (seller, buyer)]).split('"')

    kubectl = await kubectl_of(plane, buyer, allocation)
    assert "Forbidden" in await refused(kubectl("get", "secrets", check=False))
    assert "Forbidden" in await refused(kubectl.apply(pod("mine", "10m"), check=False))
    (running,) = (await kubectl.until(lambda pods: pods["items"], "pods"))["items"]
    ready = json.dumps(
        {"status": {"conditions": [{"type": "Ready", "status": "True"}]}}
    )  # as a kubelet would
    await plane.kubectl(
        "patch", "pod", running["metadata"]["name"], "-n", name, "--subresource=status", "-p", ready
    )
    await buyer.until(at(allocation), workload={"ready": True, "message": "Every workload is ready"})


@on_sqlite
async def test_a_service_follows_its_blueprint_and_survives_a_bad_edit_of_it(plane, seller, buyer):
    allocation = await buy_cache(seller, buyer, cache())
    inside, contract = ("-n", allocation["namespace"]), allocation["contract"]
    secret, service, _, upgraded = cache(image="redis:8")
    await publish(seller, [secret, service, upgraded])
    await plane.kubectl.until(lambda pods: len(pods["items"]) == 2, "pods", *inside)  # the quota has room
    await passes(seller, contract, 1)
    assert await plane.kubectl.get("service", "metrics", *inside) is None

    await publish(seller, cache(imagePullPolicy="Sometimes"))
    await reach(seller, contract, "refresh_at", Handover)
    await eventually(lambda: has_event(buyer, allocation["id"], "allocation.refreshed"))
    await passes(seller, contract, 1)
    assert "Sometimes" in (await seller.get(f"/v1/handovers/{contract}"))["cause"]
    assert (await buyer.get(at(allocation)))["phase"] == "Active"


@on_sqlite
async def test_an_edit_that_a_buyers_value_does_not_fit_leaves_its_service_and_token(plane, seller, buyer):
    schema = {"required": ["user", "password"]}
    allocation = await buy_cache(seller, buyer, cache(), schema=schema)
    inside, contract = ("-n", allocation["namespace"]), allocation["contract"]
    await publish(seller, [template("ConfigMap", "{{ .password }}")], schema)
    await passes(seller, contract, 1)
    await reach(seller, contract, "refresh_at", Handover)
    await eventually(lambda: has_event(buyer, allocation["id"], "allocation.refreshed"))
    assert "does not fit the service" in (await seller.get(f"/v1/handovers/{contract}"))["cause"]
    assert await plane.kubectl.get("deployment", "cache", *inside)
    assert (await plane.kubectl.get("quota", "broker-contract", *inside))["spec"]["hard"]["pods"] == "2"


@on_sqlite
@pytest.mark.parametrize("fault", [{"imagePullPolicy": "Sometimes"}, {"Sometimes": "unknown"}])
async def test_a_template_that_the_cluster_refuses_fails_without_being_quoted(seller, buyer, fault):
    failed = await buy_cache(seller, buyer, cache(**fault), phase="Failed")
    assert failed["message"].endswith("The seller's cluster refuses Deployment/cache.")
    assert "Sometimes" in (await seller.get(f"/v1/handovers/{failed['contract']}"))["cause"]

    await publish(seller, cache())
    await buyer.post(f"{at(failed)}/retry", expect=202)
    await buyer.until(at(failed), phase="Active")

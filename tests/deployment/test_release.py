"""Takes a Helm release through the guide on a real API server. Its pods run as processes."""

import ssl

import aiohttp
import pytest

from tests.deployment.kubelet import Kubelet
from tests.support import docs_runner, operator
from tests.support.certificates import Certificate
from tests.support.client import Client
from tests.support.cluster import ControlPlane
from tests.support.operator import HOME, has_reason, manifest
from tests.support.waiting import eventually

INSTALL = "helm install broker deploy/chart -n fluidos --set image.repository=broker"
SLICE = {"peeringCandidate": {"name": "local.general"}, "configuration": {"data": {"cpu": "4"}}}
BUNDLE = manifest("Reservation", "bundle", items=[SLICE, SLICE])
OPTIONS = """
image: {repository: broker, tag: "1", pullSecrets: [registry]}
rbac: {create: false}
admissionPolicies: {create: false}
api:
  workers: 2
  service: {annotations: {a: b}}
  ingress: {enabled: true, host: milan.test, className: public, tlsSecretName: tls, annotations: {a: b}}
pods:
  listenAddress: "::"
  securityContext: {runAsUser: null, runAsGroup: null, fsGroup: null}
  labels: {team: a}
  annotations: {a: b}
  nodeSelector: {pool: system}
  tolerations: [{key: system, operator: Exists}]
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {}}]
  priorityClassName: high
  env: [{name: PGSSLROOTCERT, value: /etc/database/ca.crt}]
  volumes: [{name: database, secret: {secretName: database}}]
  volumeMounts: [{name: database, mountPath: /etc/database}]
"""


@pytest.fixture
def plane():
    with ControlPlane(controllers=["job"]) as plane:
        yield plane


@pytest.fixture
def admin(tool_paths, plane, reader):
    """The reader, with helm and the cluster."""
    reader.use(plane.kubectl)
    reader.variables["PATH"] = f"{tool_paths}:{reader.variables['PATH']}"
    return reader


@pytest.mark.engines("postgresql")
async def test_a_release_is_installed_upgraded_and_uninstalled(plane, admin, new_database, http, tmp_path):
    admin.variables["DATABASE_URL"] = new_database(migrated=False)
    async with Kubelet(plane, HOME, tmp_path / "pods").serving() as kubelet:
        await refuses_missing_prerequisites(plane, admin)
        await installs(admin, kubelet)
        await has_valid_optional_parts(admin)
        contract = await sells(plane.kubectl, kubelet, http)
        await keeps_its_pods_when_the_migration_fails(admin, kubelet)
        await upgrades(plane.kubectl, admin, kubelet, contract)
        await uninstalls(plane.kubectl, admin, kubelet)
    for pod in kubelet.pods.values():
        assert "is forbidden: User" not in pod.container.log.read_text()
        assert not pod.container.data.exists(), "a pod can write only to /tmp"


async def refused(admin, command):
    return await admin.run(f"if {command}; then exit 1; fi")


async def refuses_missing_prerequisites(plane, admin):
    restricted = operator.namespace(HOME)
    restricted["metadata"]["labels"] = {"pod-security.kubernetes.io/enforce": "restricted"}
    await plane.kubectl.apply(restricted)
    assert "Run: broker crds install" in await refused(admin, INSTALL)
    assert "secrets.adminToken: the namespace fluidos has no Secret broker with a value for" in await refused(
        admin, f"{INSTALL} --set operator.enabled=false"
    )


async def installs(admin, kubelet):
    changes = {
        "kubectl create namespace fluidos": "",
        "secret generic broker": (
            "secret generic broker --from-literal=metrics-token=only-for-prometheus-pods"
        ),
    }
    notes = await admin.follow("docs/guides/deployment.md#install-the-chart", replace=changes)
    assert "exec deployment/broker-api -- broker status" in notes
    migration, *others = kubelet.pods.values()
    assert migration.container.log.read_text() == "The database is up to date.\n"
    assert sorted(pod.spec["name"] for pod in others) == ["api", "api", "operator"]


async def has_valid_optional_parts(admin):
    (admin.folder / "options.yaml").write_text(OPTIONS)
    render = "helm template other deploy/chart -n fluidos --values options.yaml"
    accepted = await admin.run(f"{render} | kubectl create --dry-run=server --validate=strict -f -")
    assert "ingress.networking.k8s.io/other-broker created" in accepted
    assert "Warning" not in accepted


async def sells(kubectl, kubelet, http):
    first, second = (client(http, pod) for pod in kubelet.running("api"))
    await first.offer("general", cpu="32", memory="128Gi")
    await kubectl.apply(manifest("Reservation", "web", purchase=True, **SLICE))
    purchased = await kubectl.until(has_reason("Purchased"), "reservation/web", "-n", HOME)
    contract = purchased["status"]["contract"]["name"]
    assert [each["id"] for each in (await second.get("/v1/contracts"))["items"]] == [contract]
    assert "needs the feature gate Bundles" in (await kubectl.apply(BUNDLE, check=False)).stderr
    for pod in (*kubelet.running("api"), *kubelet.running("operator")):
        async with http.get(
            f"{pod.url}/metrics", headers={"Authorization": "Bearer only-for-prometheus-pods"}
        ) as r:
            assert "broker_" in await r.text()
    return contract


async def keeps_its_pods_when_the_migration_fails(admin, kubelet):
    before = kubelet.running("api")
    values = "--reuse-values --set migration.retries=0,settings.BROKER_CURRENCY=USD"
    assert "broker-migration" in await refused(admin, f"helm upgrade broker deploy/chart -n fluidos {values}")
    (failed,) = kubelet.running("migration")
    assert "This database keeps its costs in EUR" in failed.container.log.read_text()
    assert kubelet.running("api") == before


async def upgrades(kubectl, admin, kubelet, contract):
    certificate = Certificate("127.0.0.1")
    files = certificate.write(admin.folder / "tls")
    await kubectl(
        "create",
        "secret",
        "tls",
        "broker-tls",
        "-n",
        HOME,
        "--cert",
        files["tls_cert"],
        "--key",
        files["tls_key"],
    )
    (admin.folder / "milan.yaml").write_text(docs_runner.example("docs/guides/deployment.md#values", "yaml"))
    changes = {
        "BROKER_FEATURE_GATES=Bundles=true broker crds install": "",  # to see that the chart enables the gate
        "milan.yaml": "milan.yaml --set api.replicas=1,api.service.type=NodePort",  # no load balancer here
    }
    await admin.follow("docs/guides/deployment.md#upgrade-the-release", replace=changes)

    await eventually(lambda: len(kubelet.running("api")) == 1)
    trust = aiohttp.TCPConnector(ssl=ssl.create_default_context(cadata=certificate.pem))
    async with aiohttp.ClientSession(connector=trust) as https:
        api = client(https, *kubelet.running("api"))
        assert api.url.startswith("https://")
        about = (await api.get("/v1/whoami"))["broker"]
        assert (about["nodeId"], about["publicUrl"]) == ("milan", "https://milan.example.org")
        assert (await api.get(f"/v1/contracts/{contract}"))["phase"] == "Active"

    async def is_admitted():
        return (await kubectl.apply(BUNDLE, check=False)).returncode == 0

    await eventually(is_admitted)  # the API server takes a moment to see the new policy
    await kubectl.until(has_reason("Held"), "reservation/bundle", "-n", HOME)


async def uninstalls(kubectl, admin, kubelet):
    await admin.follow("docs/guides/deployment.md#uninstall-it")
    await eventually(lambda: all(pod.is_deleted for pod in kubelet.pods.values()))
    kinds = (
        "deployments,jobs,services,pdb,serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings"
    )
    left = await kubectl("get", kinds, "-A", "-l", "app.kubernetes.io/name=broker", "-o", "name")
    assert left.stdout == ""
    checked = await admin.run("broker crds check", feature_gates="Bundles=true")
    assert checked == "The CRDs and their admission policies are up to date.\n"


def client(http, pod):
    return Client(http, pod.url, pod.container.variables["BROKER_ADMIN_TOKEN"])

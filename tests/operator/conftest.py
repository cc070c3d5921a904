"""Each module gets a broker and an operator that share one database, on the shared control plane."""

import contextlib
import itertools
import json
from dataclasses import dataclass

import aiohttp
import pytest_asyncio

from tests.support import operator
from tests.support.brokers import Broker, Brokers
from tests.support.cluster import Kubectl
from tests.support.operator import OperatorProcess, manifest

_numbers = itertools.count()


@dataclass
class OperatedCluster:
    """A broker with its operator, which serves only the namespaces `home` and `other`."""

    kubectl: Kubectl
    brokers: Brokers
    broker: Broker
    operator: OperatorProcess
    home: str
    other: str

    def apply(self, kind, name, *, namespace=None, check=True, **spec):
        return self.kubectl.apply(manifest(kind, name, namespace or self.home, **spec), check=check)

    def reserve(self, name, candidate, *, check=True, namespace=None, data=None, **spec):
        spec |= {"configuration": {"data": data}} if data else {}
        return self.apply(
            "Reservation",
            name,
            namespace=namespace,
            check=check,
            peeringCandidate={"name": candidate},
            **spec,
        )

    def run(self, *arguments, namespace=None, **options):
        return self.kubectl(*arguments, "-n", namespace or self.home, **options)

    def get(self, *arguments, namespace=None):
        return self.kubectl.get(*arguments, "-n", namespace or self.home)

    def until(self, check, *arguments, namespace=None):
        """`check` is a function of the object, or the reason that its Ready condition should have."""
        check = operator.has_reason(check) if isinstance(check, str) else check
        return self.kubectl.until(check, *arguments, "-n", namespace or self.home)

    def patch(self, kind, name, *, check=True, **spec):
        return self.run("patch", kind, name, "--type=merge", "-p", json.dumps({"spec": spec}), check=check)


@contextlib.asynccontextmanager
async def open_operator_cluster(plane, folder, *arguments, all_namespaces=False, **settings):
    home, other = (f"{name}-{next(_numbers)}" for name in ("home", "team"))
    await operator.install(plane, settings.get("feature_gates", ""))
    await plane.kubectl.apply(operator.namespace(home), operator.namespace(other))
    async with aiohttp.ClientSession() as http, contextlib.AsyncExitStack() as cleanup:
        brokers = Brokers(http, folder, lambda **_: None)
        cleanup.push_async_callback(brokers.close)
        broker = await brokers.start(namespace=home, **settings)
        served = () if all_namespaces else (home, other)
        async with OperatorProcess(plane, broker.settings, *arguments, namespaces=served) as process:
            yield OperatedCluster(plane.kubectl, brokers, broker, process, home, other)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def operated(request, plane, tmp_path_factory):
    """The broker's settings come from the module's SETTINGS, and the operator's flags from its FLAGS."""
    flags, settings = getattr(request.module, "FLAGS", ()), getattr(request.module, "SETTINGS", {})
    async with open_operator_cluster(plane, tmp_path_factory.mktemp("site"), *flags, **settings) as operated:
        yield operated

"""The background work of both sides. Only an operator runs the seller's, because that needs a cluster."""

from broker.allocation.buyer.jobs import RECONCILE_ALLOCATIONS
from broker.allocation.namespace.driver import NamespaceDriver
from broker.allocation.seller.jobs import HEARTBEAT, OPEN_HANDOVERS, reconcile_handovers
from broker.kube.cluster import Cluster
from broker.runtime.background import PeriodicJob

JOBS = [RECONCILE_ALLOCATIONS, OPEN_HANDOVERS]


def seller_jobs(cluster: Cluster) -> list[PeriodicJob]:
    return [HEARTBEAT, reconcile_handovers(NamespaceDriver(cluster))]

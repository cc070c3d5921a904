"""KnownCluster: a peer that this broker may buy from."""

import base64
import logging
import re
from contextlib import suppress
from typing import Annotated

from pydantic import Field

from broker.base import schema
from broker.base.errors import Conflict, InvalidRequest, NotFound
from broker.base.names import LABEL, slug
from broker.base.schema import Model, Name, Text
from broker.candidates import refresh
from broker.domain.principal import SYSTEM
from broker.operator.controller import SECRET, Controller, CustomResource, Operator, RbacRule
from broker.operator.kind import MESSAGE, READY, REASON, Column, Kind
from broker.operator.schemas import Status, timestamp
from broker.operator.status import Report, condition
from broker.operator.workqueue import ReconcileResult
from broker.peers import service as peer_service
from broker.peers.service import Outcome, PeerRequest
from broker.reservation import overrides

log = logging.getLogger(__name__)

_SOURCE = "KnownCluster/"
RECHECK_SECONDS = 10
FIRST_CONTACT_MESSAGE = "Waiting for the first answer of a new KnownCluster."


class SecretKey(Model):
    name: Name
    """A Secret in this namespace."""
    key: Text = "token"
    """The key that holds the token."""


class KnownClusterSpec(Model):
    address: Annotated[str, Field(min_length=1, max_length=2000)]
    """HOST:PORT, or an http or https URL. The peer is called at no other address."""
    token_secret_ref: SecretKey | None = None
    """The peer token that its admin gave you. A change to the Secret is picked up within 10 seconds."""
    ca_cert: Annotated[str, Field(max_length=100_000)] | None = None
    """PEM certificates to trust for this peer, in place of the system's."""
    allow_http: bool = False
    """Allows sending the token over plain HTTP to an address that is not loopback."""


class KnownClusterStatus(Status):
    peer: str | None = None
    """Its name as a peer, with which its candidates' names begin."""
    node_id: Annotated[str | None, Field(alias="nodeID")] = None
    """Its node id, as it gives it."""
    last_update_time: str | None = None
    """When it last began or ceased to answer."""
    expiration_time: str | None = None
    """Never set: a peer is known until its KnownCluster is deleted."""


KIND = Kind(
    name="KnownCluster",
    plural="knownclusters",
    group="network.fluidos.eu",
    short_name="kclust",
    description="Another broker, or a FLUIDOS node, that this broker may buy from. It counts only in the "
    "broker's own namespace. Once it is deleted, the peer stays for as long as contracts stand with it.",
    spec=KnownClusterSpec,
    status=KnownClusterStatus,
    columns=(Column("Address", ".spec.address"), Column("Node", ".status.nodeID"), READY, REASON, MESSAGE),
)


async def reconcile(op: Operator, cr: CustomResource) -> Report:
    name = cr.name if re.fullmatch(LABEL, cr.name) else slug(cr.name)
    cr.result.subscribe(f"peer/{name}")
    cr.result.requeue_after = (
        RECHECK_SECONDS  # Secrets are not watched, which would take the right to list them all
    )
    spec = cr.spec(KnownClusterSpec)
    token = spec.token_secret_ref and await _token(op, cr.namespace, spec.token_secret_ref)
    fields = {"url": spec.address, "token": token, "caCert": spec.ca_cert, "allowHttp": spec.allow_http}
    before = await op.ctx.db.find(peer_service.Peer, name)
    who, request = await op.principal(cr.namespace), schema.parse(PeerRequest, fields, within="spec")
    peer, _ = await peer_service.put(op.ctx, who, name, request, _SOURCE + cr.name)
    if (
        peer.outcome is None
        or before is None
        or (before.url, before.sealed_token, before.ca_cert) != (peer.url, peer.sealed_token, peer.ca_cert)
    ):
        peer = await refresh.test(op.ctx, name)

    is_reachable = peer.outcome == Outcome.OK
    is_same = condition(cr.body, "Ready").get("status") == str(is_reachable)
    changed = cr.body["status"].get("lastUpdateTime") if is_same else None
    status = {"peer": name, "nodeID": peer.node_id, "lastUpdateTime": changed or timestamp(peer.checked_at)}
    return Report(
        is_reachable, "Reachable" if is_reachable else str(peer.outcome).title(), peer.detail, fields=status
    )


def awaits_first_contact(op: Operator, result: ReconcileResult) -> bool:
    """Whether a KnownCluster has yet to be asked, as when one `kubectl apply` brings it and what needs it."""
    home = op.ctx.settings.namespace
    pending = [
        name for (where, name), body in op.all_cached(KIND) if where == home and not condition(body, "Ready")
    ]
    result.subscribe(*(op.topic(KIND, home, name) for name in pending))
    return bool(pending)


async def _token(op: Operator, namespace: str, reference: SecretKey) -> str:
    secret = await op.cluster.get(SECRET, reference.name, namespace)
    encoded = (secret or {}).get("data", {}).get(reference.key)
    if not encoded:
        raise InvalidRequest.at(
            "spec.tokenSecretRef", f"there is no Secret {reference.name} with the key {reference.key}"
        )
    return base64.b64decode(encoded).decode(errors="replace")


async def clean_up_orphans(op: Operator) -> None:
    """With no finalizer, a peer that is gone for good can never hang a deletion."""
    for peer in await peer_service.everyone(op.ctx):
        name = peer.source.removeprefix(_SOURCE)
        if name != peer.source and await op.is_deleted(KIND, op.ctx.settings.namespace, name):
            try:
                with suppress(NotFound):
                    await overrides.remove_peer(op.ctx, SYSTEM, peer.id)
            except Conflict as refusal:
                log.warning("The KnownCluster %s is deleted, but its peer stays. %s", name, refusal.detail)


CONTROLLER = Controller(
    KIND,
    reconcile,
    clean_up_orphans=clean_up_orphans,
    home_only=True,
    rules=[RbacRule("home", "", ["secrets"], ["get"])],
)

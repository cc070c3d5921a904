"""The steps that every kind goes through, and what starts them: a watch, a resync or an event."""

from collections.abc import Sequence
from functools import partial

from broker.base.errors import BrokerError, Overloaded
from broker.domain.principal import SYSTEM
from broker.events import feed
from broker.events.feed import EventFilter
from broker.kube.cluster import Object
from broker.operator.controller import Controller, CustomResource, Operator
from broker.operator.status import Report
from broker.operator.workqueue import Turn

FINALIZER = "broker.fluidos.eu/release"


def observe(op: Operator, controller: Controller, body: Object, is_gone: bool = False) -> None:
    kind, namespace, name = controller.kind, body["metadata"]["namespace"], body["metadata"]["name"]
    (op.forget if is_gone else op.remember)(kind, body)
    op.queue.announce([op.topic(kind, namespace, name), op.topic(kind, namespace)])
    op.queue.add(op.topic(kind, namespace, name), partial(_reconcile, op, controller, namespace, name))
    if is_gone:
        _sweep_soon(op, controller)


async def resync(op: Operator, controllers: Sequence[Controller]) -> None:
    """Read everything afresh. A watch that had to start over says nothing of what was deleted meanwhile."""
    found = []
    namespaces: list[str | None] = [*op.namespaces] or [None]
    for controller in controllers:
        kind, before = controller.kind, dict(op.all_seen(controller.kind))
        for namespace in namespaces:
            for body in await op.cluster.list(kind.resource, namespace):
                before.pop((body["metadata"]["namespace"], body["metadata"]["name"]), None)
                found.append((controller, op.remember(kind, body)))
        for body in before.values():
            observe(op, controller, body, is_gone=True)
    # Only now that all kinds are known, or a controller would take an object not yet listed for missing.
    for controller, body in found:
        metadata = body["metadata"]
        if current := op.seen(controller.kind, metadata["namespace"], metadata["name"]):
            observe(op, controller, current)
    for controller in controllers:
        _sweep_soon(op, controller)


class Follower:
    """Wakes the objects that a change in the database concerns."""

    def __init__(self, op: Operator, after: int) -> None:
        self._op, self._after = op, after

    async def follow(self, _: object) -> None:
        async for batch in feed.follow(self._op.ctx, SYSTEM, EventFilter(), self._after):
            if batch:
                self._op.queue.announce({topic for event in batch for topic in self._op.topics_of(event)})
                self._after = batch[-1].id


def _sweep_soon(op: Operator, controller: Controller) -> None:
    async def job(turn: Turn) -> None:
        turn.rest = 0.5
        if controller.sweep:
            await controller.sweep(op)

    if controller.sweep and (op.is_home or not controller.home_only):
        op.queue.add(f"sweep of {controller.kind.plural}", job)


async def _reconcile(op: Operator, controller: Controller, namespace: str, name: str, turn: Turn) -> None:
    body = op.seen(controller.kind, namespace, name)
    if body is None or controller.apply is None:
        return
    cr, finalizers = CustomResource(controller.kind, body, turn), body["metadata"].get("finalizers", [])
    if "deletionTimestamp" in body["metadata"]:
        if controller.finalize and FINALIZER in finalizers:
            await controller.finalize(op, cr)
            await _set_finalizers(op, cr, [other for other in finalizers if other != FINALIZER])
        return
    if controller.home_only and namespace != op.ctx.settings.namespace:
        message = f"A {cr.kind.name} counts only in the namespace {op.ctx.settings.namespace}. Move it there."
        await op.write_status(cr.kind, body, Report(False, "WrongNamespace", message))
        return
    # The finalizer comes first, so that nothing is ever claimed for an object that could go unnoticed.
    needs_finalizer = controller.finalize and not cr.shows and FINALIZER not in finalizers
    if needs_finalizer and not await _set_finalizers(op, cr, [*finalizers, FINALIZER]):
        return
    try:
        report = await controller.apply(op, cr)
    except Overloaded:
        raise
    except BrokerError as refusal:
        report = Report.of(refusal)
    await op.write_status(cr.kind, cr.body, report)


async def _set_finalizers(op: Operator, cr: CustomResource, finalizers: list[str]) -> bool:
    """False if the object is gone."""
    patch = {
        "metadata": {"finalizers": finalizers, "resourceVersion": cr.body["metadata"]["resourceVersion"]}
    }
    written = await op.cluster.patch(cr.kind.resource, cr.name, cr.namespace, patch)
    if written and finalizers:  # with none left, it is gone, and must not be remembered anew
        cr.body = written
        op.remember(cr.kind, written)
    return written is not None

"""The baseline for the operator: a kopf handler that does nothing but set a status. Run by `kopf run`."""

import kopf

from broker.operator.informer import login

kopf.on.login()(login)

_READY = {
    "type": "Ready",
    "status": "True",
    "reason": "Held",
    "message": "",
    "lastTransitionTime": "2000-01-01T00:00:00Z",
}


@kopf.on.startup()
def configure(settings: kopf.OperatorSettings, **_: object) -> None:
    settings.posting.enabled = False


@kopf.on.event("reservation.fluidos.eu", "v1alpha1", "reservations")
async def set_ready(status: kopf.Status, patch: kopf.Patch, **_: object) -> None:
    if "conditions" not in status:
        patch.status["conditions"] = [_READY]

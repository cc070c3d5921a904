from typing import Annotated

from fastapi import Path, Query

from api.routing import ADMINS, Call, Items, Paging, Router, examples
from broker.auth import limits
from broker.auth.limits import NamespaceLimits
from broker.base.names import LABEL
from broker.base.schema import Model
from broker.domain.principal import Limits

router = Router("/v1/namespaces", "Namespaces")


class NamespaceView(Model):
    name: str
    limits: Limits

    @classmethod
    def of(cls, namespace: NamespaceLimits) -> "NamespaceView":
        return cls(name=namespace.id, limits=namespace.limits)


@router.get("", openapi_extra=ADMINS)
async def list_namespaces(call: Call, query: Annotated[Paging, Query()]) -> Items[NamespaceView]:
    """The Kubernetes namespaces that have limits."""
    return Items[NamespaceView].of(await limits.page(call.ctx, query.window), NamespaceView.of)


@router.put("/{name}/limits", openapi_extra=ADMINS)
async def set_namespace_limits(
    call: Call,
    name: Annotated[str, Path(pattern=LABEL)],
    body: Annotated[Limits, examples(team={"cpu": "32", "gpu": 2}, none={})],
) -> NamespaceView:
    """Replace the limits on what a namespace's Reservations and Solvers may have at once."""
    return NamespaceView.of(await limits.put(call.ctx, call.who, name, body))

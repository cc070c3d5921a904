"""The limits of Kubernetes namespaces that buy through custom resources."""

from typing import Annotated

from fastapi import APIRouter, Path, Query

from api.access import AdminCaller
from api.openapi import examples
from api.paging import Items, Paging
from api.routing import RestRoute
from broker.auth import owners
from broker.auth.model import Owner
from broker.base.names import LABEL
from broker.base.schema import Model
from broker.domain.principal import Limits

router = APIRouter(prefix="/v1/namespaces", tags=["Namespaces"], route_class=RestRoute)


class NamespaceView(Model):
    name: str
    """name is the name of the Kubernetes namespace."""
    limits: Limits
    """limits caps what the namespace may hold and buy at one time."""

    @classmethod
    def of(cls, owner: Owner) -> "NamespaceView":
        return cls(name=owners.namespace_of(owner.id) or owner.name, limits=owner.limits or Limits())


@router.get("")
async def list_namespaces(caller: AdminCaller, query: Annotated[Paging, Query()]) -> Items[NamespaceView]:
    """List the Kubernetes namespaces that have limits."""
    return Items[NamespaceView].of(
        await owners.page_of_limited_namespaces(caller.ctx, query.page_request), NamespaceView.of
    )


@router.put("/{name}/limits")
async def set_namespace_limits(
    caller: AdminCaller,
    name: Annotated[str, Path(pattern=LABEL)],
    body: Annotated[Limits, examples(team={"cpu": "32", "gpu": 2}, none={})],
) -> NamespaceView:
    """Replace the limits on what a namespace's Reservations and Solvers may have at one time."""
    return NamespaceView.of(await owners.set_namespace_limits(caller.ctx, caller.who, name, body))

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Response

from api.access import ReaderCaller, UserCaller
from api.openapi import error_responses, examples
from api.paging import Items, Paging
from api.routing import RestRoute
from broker.allocation import service as allocation_service
from broker.allocation.model import Allocation, AllocationPhase
from broker.base.schema import Model, Text
from broker.peers.wire import Workload

router = APIRouter(prefix="/v1/allocations", tags=["Allocations"], route_class=RestRoute)

_ALLOCATE = examples(contract={"contract": "con-19b5a0c2f3e7d41c09aa5be"})
_IF_ACTIVE = error_responses(409)
_YAML = _IF_ACTIVE | {200: {"content": {"application/yaml": {"schema": {"type": "string"}}}}}
_SECRET = {"Cache-Control": "no-store"}


class AllocationRequest(Model):
    contract: Text


class AllocationView(Model):
    id: str
    phase: AllocationPhase
    owner: str
    contract: str
    reason: str | None = None
    """The code of why it failed, or of what is holding it up."""
    message: str
    server: str | None = None
    """The seller's Kubernetes API server."""
    namespace: str | None = None
    token_expires_at: datetime | None = None
    """Fetch the kubeconfig again before then."""
    endpoints: tuple[str, ...] | None = None
    """For a service: each `host:port`, as the seller's cluster knows it."""
    workload: Workload | None = None
    """For a service: whether its pods are ready."""
    ends_at: datetime | None = None
    """The contract's end, once that is near."""
    created_at: datetime
    updated_at: datetime

    @classmethod
    def of(cls, allocation: Allocation) -> "AllocationView":
        fields = {name: getattr(allocation, name) for name in cls.model_fields}
        return cls.model_construct(**{name: value for name, value in fields.items() if value != ()})


class CredentialsView(Model):
    endpoints: tuple[str, ...]
    credentials: dict[str, str]


class AllocationQuery(Paging):
    phase: AllocationPhase | None = None
    contract: Text | None = None


@router.post("", status_code=202)
async def allocate(caller: UserCaller, request: Annotated[AllocationRequest, _ALLOCATE]) -> AllocationView:
    """Have the seller hand a contract over. A contract has one allocation, so repeating it is harmless."""
    return AllocationView.of(
        await allocation_service.allocate(caller.ctx, caller.who, request.contract, caller.key)
    )


@router.get("")
async def list_allocations(
    caller: ReaderCaller, query: Annotated[AllocationQuery, Query()]
) -> Items[AllocationView]:
    """Newest first."""
    page = await allocation_service.page(
        caller.ctx, caller.who, query.page_request, phase=query.phase, contract=query.contract
    )
    return Items[AllocationView].of(page, AllocationView.of)


@router.get("/{id}")
async def get_allocation(caller: ReaderCaller, id: str) -> AllocationView:
    return AllocationView.of(await allocation_service.get(caller.ctx, caller.who, id))


@router.post("/{id}/retry", status_code=202)
async def retry_allocation(caller: UserCaller, id: str) -> AllocationView:
    """Start a Failed allocation again."""
    return AllocationView.of(await allocation_service.retry(caller.ctx, caller.who, id, caller.key))


@router.get("/{id}/kubeconfig", response_class=Response, responses=_YAML)
async def get_kubeconfig(caller: UserCaller, id: str) -> Response:
    """For its owner only, while it is Active. The token in it is short-lived: see `tokenExpiresAt`."""
    text = await allocation_service.kubeconfig(caller.ctx, caller.who, id)
    return Response(text, media_type="application/yaml", headers=_SECRET)


@router.get("/{id}/credentials", responses=_IF_ACTIVE)
async def get_credentials(caller: UserCaller, id: str, response: Response) -> CredentialsView:
    """Where a service listens and what signs in to it. For its owner only, while it is Active."""
    credentials = await allocation_service.credentials(caller.ctx, caller.who, id)
    response.headers.update(_SECRET)
    allocation = await allocation_service.get(caller.ctx, caller.who, id)
    return CredentialsView(endpoints=allocation.endpoints, credentials=credentials)

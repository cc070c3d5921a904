"""Reserve and purchase as FLUIDOS Node has them, and our extensions: look up, renew and release."""

from typing import Annotated

from fastapi import Query
from pydantic import ConfigDict, Field

from api import problems
from api.rear.routing import RearRoute
from api.routing import PEERS, Call, Caller, Router, examples
from broker.base.errors import Forbidden, NotFound
from broker.base.schema import Model
from broker.contracts import queries as contracts
from broker.contracts.model import Contract
from broker.db.idempotency import IdempotencyKey
from broker.domain.principal import ANONYMOUS
from broker.peers import wire
from broker.sales import rear_views
from broker.sales import service as sale_service
from broker.sales.model import Deal

router = Router("/api/v2", "REAR", RearRoute)

_EXPIRED = problems.documented(408)
_RESERVE = examples(
    slice={
        "flavorID": "gpu-pool",
        "buyerID": {"ID": "turin", "IP": "127.0.0.1:8080", "domain": "fluidos.eu"},
        "configuration": {"type": "k8slice", "data": {"cpu": "4", "memory": "8Gi", "pods": "10"}},
    }
)


class ChangesQuery(Model):
    model_config = ConfigDict(extra="ignore")

    since: wire.Time | None = None
    """The `mark` of an earlier answer."""
    cursor: Annotated[str, Field(max_length=1000)] | None = None


@router.post("/reservations", openapi_extra=PEERS)
async def rear_reserve(call: Call, request: Annotated[wire.ReserveRequest, _RESERVE]) -> wire.Transaction:
    """The buyer is who the token says. With no configuration, it gets all that is free."""
    return rear_views.transaction(await sale_service.reserve(call.ctx, call.who, request, call.key))


@router.post("/transactions/{id}/purchase", openapi_extra=PEERS, responses=_EXPIRED)
async def rear_purchase(call: Call, id: str, request: wire.PurchaseRequest | None = None) -> wire.Contract:
    """Repeating it gives the same contract."""
    return _contract(call, await sale_service.purchase(call.ctx, call.who, id))


@router.get("/reservations/{key}", openapi_extra=PEERS)
async def rear_get_reservation(call: Call, key: str) -> wire.Transaction:
    """Look a transaction up by the Idempotency-Key of its reserve."""
    id = sale_service.transaction_id(IdempotencyKey.of(call.who.name, key, None))
    return rear_views.transaction(await sale_service.look_up(call.ctx, call.who, id))


@router.delete("/reservations/{key}", status_code=204, openapi_extra=PEERS)
async def rear_release_reservation(call: Call, key: str) -> None:
    """End what the reserve with this Idempotency-Key led to. If it has yet to arrive, it will be refused."""
    await sale_service.release_by_key(call.ctx, call.who, IdempotencyKey.of(call.who.name, key, None))


@router.get("/transactions/{id}", openapi_extra=PEERS)
async def rear_get_transaction(call: Call, id: str) -> wire.Transaction:
    return rear_views.transaction(await sale_service.look_up(call.ctx, call.who, id))


@router.post("/transactions/{id}/renew", openapi_extra=PEERS, responses=_EXPIRED)
async def rear_renew_transaction(call: Call, id: str, request: wire.HoldRenewal) -> wire.Transaction:
    return rear_views.transaction(await sale_service.renew_hold(call.ctx, call.who, id, request.hold_seconds))


@router.delete("/transactions/{id}", openapi_extra=PEERS)
async def rear_release_transaction(call: Call, id: str) -> wire.Transaction:
    return rear_views.transaction(await sale_service.release(call.ctx, call.who, id))


@router.get("/contracts", openapi_extra=PEERS)
async def rear_list_changed_contracts(
    call: Call, query: Annotated[ChangesQuery, Query()]
) -> wire.ContractStatusList:
    """The caller's contracts that have changed since they were signed, or since `since`."""
    if call.who.name == ANONYMOUS:
        raise Forbidden(f"Send a token, or name your node in the header {wire.NODE}.")
    return await rear_views.changes(call.ctx, call.who, query.since, query.cursor)


@router.get("/contracts/{id}", openapi_extra=PEERS)
async def rear_get_contract(call: Call, id: str) -> wire.Contract:
    contract = await contracts.get(call.ctx, call.who, id)
    deal = await sale_service.look_up(call.ctx, call.who, contract.hold)
    return _contract(call, deal._replace(contract=contract))


@router.post("/contracts/{id}/renew", openapi_extra=PEERS)
async def rear_renew_contract(call: Call, id: str, request: wire.ContractRenewal) -> wire.ContractStatus:
    return rear_views.standing(_signed(await sale_service.renew_contract(call.ctx, call.who, id, request)))


@router.delete("/contracts/{id}", openapi_extra=PEERS)
async def rear_release_contract(call: Call, id: str) -> wire.ContractStatus:
    contract = await contracts.get(call.ctx, call.who, id)
    return rear_views.standing(_signed(await sale_service.release(call.ctx, call.who, contract.hold)))


def _contract(call: Caller, deal: Deal) -> wire.Contract:
    return rear_views.contract(call.ctx, deal.sale.buyer, _signed(deal))


def _signed(deal: Deal) -> Contract:
    if deal.contract is None:
        raise NotFound(f"The transaction {deal.sale.id} has not been purchased.")
    return deal.contract

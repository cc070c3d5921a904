from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query

from api.access import ReaderCaller, UserCaller
from api.paging import Items, Paging
from api.routing import RestRoute
from broker.base.schema import Model
from broker.contracts import queries
from broker.contracts.model import Contract, ContractPhase, EndReason, Side
from broker.domain.amounts import SomeAmounts
from broker.domain.money import Cost, Price
from broker.domain.principal import Principal
from broker.reservation import service as reservation_service
from broker.runtime.context import Context
from broker.sales import service as sale_service

router = APIRouter(prefix="/v1/contracts", tags=["Contracts"], route_class=RestRoute)


class ContractView(Model):
    id: str
    side: Side
    phase: ContractPhase
    owner: str
    buyer: str
    """A node id, like seller."""
    seller: str
    candidate: str
    flavor: str
    transaction: str
    seller_contract: str | None = None
    """For a bought contract: its id at the seller."""
    resources: SomeAmounts
    price: Price | None = None
    cost_per_hour: Cost | None = None
    expires_at: datetime | None = None
    flag: str | None = None
    """Why an admin should look at it."""
    end_reason: EndReason | None = None
    created_at: datetime
    ended_at: datetime | None = None

    @classmethod
    def of(cls, contract: Contract) -> "ContractView":
        return cls.model_construct(**{name: getattr(contract, name) for name in cls.model_fields})


class ContractQuery(Paging):
    phase: ContractPhase | None = None
    side: Side | None = None
    flagged: bool = False
    """Only those that are flagged."""


async def end(ctx: Context, who: Principal, id: str) -> Contract:
    """End a contract through the flow that made it."""
    contract = await queries.get(ctx, who, id)
    if contract.phase == ContractPhase.ACTIVE and contract.side == Side.SOLD:
        await sale_service.release(ctx, who, contract.hold)
    elif contract.phase == ContractPhase.ACTIVE:
        await reservation_service.release(ctx, who, (await reservation_service.behind(ctx, id)).id)
    return await queries.get(ctx, who, id)


@router.get("")
async def list_contracts(
    caller: ReaderCaller, query: Annotated[ContractQuery, Query()]
) -> Items[ContractView]:
    """Bought and sold, newest first."""
    page = await queries.page(
        caller.ctx, caller.who, query.page_request, phase=query.phase, side=query.side, flagged=query.flagged
    )
    return Items[ContractView].of(page, ContractView.of)


@router.get("/{id}")
async def get_contract(caller: ReaderCaller, id: str) -> ContractView:
    return ContractView.of(await queries.get(caller.ctx, caller.who, id))


@router.delete("/{id}")
async def end_contract(caller: UserCaller, id: str) -> ContractView:
    """Release a contract of your own. For an admin, this also revokes one that was sold."""
    return ContractView.of(await end(caller.ctx, caller.who, id))

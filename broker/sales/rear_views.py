"""What a remote buyer is shown: flavors, transactions and contracts, as REAR messages."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import select

from broker import ledger
from broker.contracts import queries as contracts
from broker.contracts.model import Contract
from broker.db import Now
from broker.db.paging import MAX_LIMIT, PageRequest
from broker.domain import slices
from broker.domain.amounts import NOTHING
from broker.domain.principal import Principal
from broker.flavors.service import Stock
from broker.peers import adverts, wire
from broker.peers.adverts import Advert
from broker.runtime.context import Context
from broker.sales.model import Deal

# A change is stamped a little before it commits, and a transaction may stand idle for 30 s at most.
_COMMIT_LAG = timedelta(seconds=35)


def is_available(stock: Stock) -> bool:
    return slices.has_room(stock.flavor.offer, stock.pool.free)


async def flavors(ctx: Context, buyer: Principal, stocks: Sequence[Stock]) -> list[dict[str, Any]]:
    in_use = [pool.id for _, pool in stocks if any(pool.used)]
    yours = await ledger.held_by(ctx, buyer.name, in_use) if in_use else {}
    owner = adverts.identity(ctx).as_json()
    return [
        adverts.write(
            Advert(flavor.name, flavor.offer, pool.free, yours.get(pool.id, NOTHING)),
            owner,
            flavor.updated_at,
            available=is_available(Stock(flavor, pool)),
        )
        for flavor, pool in stocks
    ]


def transaction(deal: Deal) -> wire.Transaction:
    sale, hold = deal.sale, deal.hold
    return wire.Transaction.trusted(
        transaction_id=sale.id,
        flavor_id=sale.flavor,
        configuration=wire.Configuration.of(hold.amounts),
        buyer=sale.buyer,
        cluster_id=_cluster_of(sale.buyer),
        expiration_time=hold.expires_at or hold.ended_at or deal.now,
        broker=wire.HoldStatus.trusted(
            state=hold.state.value,
            seconds_left=((hold.expires_at or deal.now) - deal.now).total_seconds(),
            price=sale.price,
            contract=deal.contract and standing(deal.contract),
        ),
    )


def contract(ctx: Context, buyer: wire.Identity, sold: Contract) -> wire.Contract:
    seller = adverts.identity(ctx)
    advert = Advert(sold.flavor, sold.offer, sold.offer.capacity)
    return wire.Contract(
        contract_id=sold.id,
        transaction_id=sold.transaction,
        flavor=adverts.write(advert, seller.as_json(), sold.created_at, available=False),
        buyer=buyer,
        buyer_cluster_id=_cluster_of(buyer),
        seller=seller,
        peering_target_credentials=wire.Credentials(cluster_id=ctx.node_id),
        expiration_time=sold.expires_at,
        configuration=wire.Configuration.of(sold.resources),
        broker=standing(sold),
    )


def standing(sold: Contract) -> wire.ContractStatus:
    return wire.ContractStatus(
        contract_id=sold.id,
        transaction_id=sold.transaction,
        phase=sold.phase.value,
        expiration_time=sold.expires_at,
        price=sold.price,
        flag=sold.flag,
        end_reason=sold.end_reason,
    )


async def changes(
    ctx: Context, buyer: Principal, since: wire.Time | None, cursor: str | None
) -> wire.ContractStatusList:
    (now,) = await ctx.db.scalars(select(Now()))
    page = await contracts.changed_since(ctx, buyer.name, since, PageRequest(MAX_LIMIT, cursor))
    return wire.ContractStatusList(
        items=list(map(standing, page.items)), mark=(now - _COMMIT_LAG).isoformat(), next=page.next
    )


def _cluster_of(buyer: wire.Identity) -> str:
    return (buyer.additional_information and buyer.additional_information.liqo_id) or buyer.id

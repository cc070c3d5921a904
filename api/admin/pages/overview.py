from datetime import UTC, datetime, timedelta

from starlette.responses import Response

from api.admin.routing import ReaderVisit, page_router
from broker.allocation import queries as allocation_outlook
from broker.contracts import queries as contracts
from broker.contracts import totals as contract_totals
from broker.db.paging import PageRequest
from broker.flavors import totals as flavor_totals
from broker.peers import service as peer_service
from broker.peers.service import Outcome
from broker.reservation import queries

router = page_router()
SOON = timedelta(days=7)
SHOWN = 5
"""Of each list. One more is read, to tell whether there are others."""


@router.get("")
async def show(visit: ReaderVisit) -> Response:
    ctx, who = visit.ctx, visit.who
    peers = await peer_service.everyone(ctx)
    ending = await contract_totals.ending_before(ctx, who, datetime.now(UTC) + SOON, SHOWN)
    return visit.render(
        "overview.html",
        shown=SHOWN,
        usage=await flavor_totals.usage(ctx),
        turnover=await contract_totals.turnover(ctx, who),
        account=(await queries.accounts(ctx, [who.name]))[who.name],
        peers=sorted(peers, key=lambda peer: peer.outcome == Outcome.OK),
        silent=[peer for peer in peers if peer.outcome not in (None, Outcome.OK)],
        unanswered=await queries.unanswered(ctx, who, SHOWN + 1),
        not_renewed=await queries.not_renewed(ctx, who, SHOWN + 1),
        flagged=(await contracts.page(ctx, who, PageRequest(SHOWN + 1), flagged=True)).items,
        not_allocated=await allocation_outlook.failed(ctx, who, SHOWN + 1),
        handovers=await allocation_outlook.troubled(ctx, SHOWN + 1)
        if visit.can_open("contracts.abandon")
        else [],
        held=await queries.held(ctx, who, SHOWN),
        ending=ending,
        renewing=await queries.self_renewing(ctx, [contract.id for contract in ending]),
    )
